import { field, member } from '@carryon/adapter-kit';
import { stableId, type Translation } from '@carryon/adapter-kit/node';
import { type Draft, type Event, type SessionFacts, timestampOf, type Usage } from '@carryon/core';
import type { Calls } from './calls.ts';
import { draftsOf, inputIn } from './drafts.ts';
import { findRollout, linesOf, sessionOf } from './files.ts';
import { parseRecord, type RolloutRecord, type Thread, TokenCount, threadIn } from './records.ts';

const MOST_TURNS_TAKEN_BACK = 200;
const MOST_BASES = 50;
const MOST_REPORTS = 20;
const ENDS_TURN = /^(?:(?:task|turn)_complete|turn_aborted|exited_review_mode|ExitedReviewMode)$/;

/** Everything that translating the next record depends on. It is saved in the cursor, so any split reads the same. */
export interface State {
  session: SessionFacts;
  thread?: Thread;
  calls: Calls;
  cwd?: string;
  model?: string;
  /** The time of the last record that had one, and how many events have had no other identity since. */
  at: string;
  count: number;
  /** The last event, and the one before each turn that the user began. */
  last: string | null;
  turns: (string | null)[];
  /** In a review, Codex writes the prompt. */
  turn?: 'begun' | 'prompted' | 'review';
  /** A response's tokens are recorded after it, so they go with the next. */
  usage?: Usage;
  tokens?: number;
  /** Digests of subagents' latest reports. */
  reports?: string[];
  /** An older subagent's rollout is in the middle of its copy of the parent's history. */
  isInherited?: boolean;
}

export function newState(id: string, at: string): State {
  return { session: { id }, calls: { open: [], direct: [], running: [] }, at, count: 0, last: null, turns: [] };
}

/** One pass over a rollout. It advances `state`. */
export class Rollout {
  /** The model's latest calls in this pass, which spares reading the file again for one. */
  #recent: unknown[] = [];

  constructor(
    readonly state: State,
    private readonly path: string,
    private readonly earlierLines: () => AsyncIterable<string>,
    private readonly depth = 0,
  ) {}

  async translate(record: RolloutRecord): Promise<Translation> {
    const { state } = this;
    const at = timestampOf(record.timestamp ?? '') ?? state.at;
    if (at !== state.at) Object.assign(state, { at, count: 0 });
    const thread = threadIn(record);
    if (thread && !state.thread) return { events: await this.#begin(thread) };
    if (this.#isInherited(record, thread)) return {};

    if (field(record.payload, 'name')) this.#recent = [record.payload, ...this.#recent.slice(0, 20)];
    const { calls, cwd } = state;
    const key = `${state.thread?.id} ${at} ${state.count}`;
    const drafts = await draftsOf(record, { calls, cwd, key, inputOf: (id) => this.#inputOf(id) });
    const all = [...this.#follow(record), ...(drafts ?? []).filter((draft) => !this.#repeatsReport(draft))];
    if (all.length > 0) state.count++;
    return { events: all.map((draft, index) => this.#finish(draft, `${key} ${index}`)), isUnknown: !drafts };
  }

  /** A fork starts with its parent's history, and a rewind takes back the end of the thread's own. */
  async #begin(thread: Thread): Promise<Event[]> {
    const { state, path, depth } = this;
    const { cwd, branch, isHeadless: headless, base } = thread;
    if (depth === 0)
      state.session = thread.parent
        ? { id: await sessionOf(thread, path), cwd }
        : { id: thread.id, cwd, branch, headless };
    Object.assign(state, { thread, cwd });
    const basePath = base && !thread.parent && depth < MOST_BASES && (await findRollout(base.thread_id, path));
    if (!basePath) return [];

    const earlier = new Rollout(
      { ...newState('', state.at), session: state.session },
      basePath,
      () => linesOf(basePath),
      depth + 1,
    );
    const events: Event[] = [];
    for await (const line of linesOf(basePath)) {
      const record = parseRecord(line);
      if ((record?.ordinal ?? 0) >= base.end_ordinal_exclusive) break;
      if (record) events.push(...((await earlier.translate(record)).events ?? []));
    }
    const { last, turns, model } = earlier.state;
    Object.assign(state, { last, turns, model });
    if (earlier.state.thread?.id !== thread.id) return events;
    // They have the ids that they had, and are given again in case this rollout is read first.
    return [...events, this.#finish({ kind: 'rewind', to: last }, `${thread.id} ${state.at} rewind`)];
  }

  #isInherited({ ordinal, payload }: RolloutRecord, other: Thread | undefined): boolean {
    const { state } = this;
    const { parent, ownFrom, id = '' } = state.thread ?? {};
    if (!parent) return false;
    if (ownFrom !== undefined && ordinal !== undefined) return ordinal < ownFrom;
    if (other && other.id !== id) state.isInherited = true;
    // Ids begin with their time, so a turn of its own has a later one than the thread.
    const turn = field(payload, 'turn_id');
    if (turn?.[14] === '7' && turn.slice(0, 13) >= id.slice(0, 13)) state.isInherited = false;
    return state.isInherited === true;
  }

  /** An older Codex gives a subagent's report as the result of waiting for it, and then again as a message. */
  #repeatsReport(draft: Draft): boolean {
    const { state } = this;
    // The same words are news again once the subagent has been given more to do.
    if (draft.kind === 'call' && !draft.tool.startsWith('wait')) delete state.reports;
    if (draft.kind !== 'notice' || !draft.jobs) return false;
    const digest = stableId(JSON.stringify(draft.jobs));
    if (state.reports?.includes(digest)) return true;
    state.reports = [...(state.reports ?? []), digest].slice(-MOST_REPORTS);
    return false;
  }

  /** Keeps track of turns, of the folder and of tokens. */
  #follow({ type, payload }: RolloutRecord): Draft[] {
    const { state } = this;
    const kind = type === 'event_msg' ? field(member(payload, 'item') ?? payload, 'type') : type;
    if (kind === 'turn_context') {
      state.cwd = field(payload, 'cwd') ?? state.cwd;
      state.model = field(payload, 'model') ?? state.model;
    } else if (kind === 'response_item' && !state.cwd) {
      // The oldest rollouts name their folder only to the model.
      const told = field(Object(member(payload, 'content'))[0], 'text') ?? '';
      state.cwd = /^<environment_context>.*?(?:<cwd>|Current working directory: )([^<\n]+)/s.exec(told)?.[1];
    } else if (kind === 'token_count') this.#count(payload);
    else if (kind === 'task_started' || kind === 'turn_started')
      state.turn = state.turn === 'review' ? 'review' : 'begun';
    else if (kind === 'entered_review_mode' || kind === 'EnteredReviewMode') state.turn = 'review';
    else if (ENDS_TURN.test(kind ?? '')) delete state.turn;
    else if (kind === 'thread_rolled_back' && !state.thread?.parent) {
      const [to] = state.turns.splice(Math.max(0, state.turns.length - Number(field(payload, 'num_turns') ?? 0)));
      if (to !== undefined) return [{ kind: 'rewind', to }];
    }
    state.session.cwd ??= state.cwd;
    return [];
  }

  #count(payload: unknown): void {
    const { state } = this;
    const { total_tokens, output_tokens = 0 } = TokenCount.safeParse(payload).data?.info.last_token_usage ?? {};
    if (!total_tokens || total_tokens === state.tokens) return;
    state.tokens = total_tokens;
    const outputTokens = output_tokens + (state.usage?.outputTokens ?? 0);
    state.usage = { model: state.model ?? 'unknown', contextTokens: total_tokens, outputTokens };
  }

  #finish(draft: Draft, recordKey: string): Event {
    const { state } = this;
    const agent = state.thread?.parent && state.thread.id;
    const idOf = (key: string) => stableId('codex', state.session.id, agent ?? '', key);
    // What a subagent is told comes from its parent, never from a person.
    const isTyped = !agent && state.turn !== 'review';
    const own: Draft =
      !isTyped && draft.kind === 'prompt' ? { kind: 'notice', topic: 'agent', text: draft.text } : draft;
    const { key = recordKey, ...fields } = own;
    const event: Event = { id: idOf(key), at: state.at, ...(agent && { agent }), ...fields };
    if (event.kind === 'result') event.call = idOf(event.call);
    if (event.kind === 'compaction' && state.tokens) event.tokensBefore = state.tokens;
    if ((event.kind === 'reply' || event.kind === 'call') && state.usage) event.usage = state.usage;
    if (event.kind === 'reply' || event.kind === 'call' || event.kind === 'compaction') delete state.usage;
    if (event.kind === 'prompt') {
      if (state.turn === 'prompted') event.aside = true;
      state.turn &&= 'prompted';
      state.turns = [...state.turns, state.last].slice(-MOST_TURNS_TAKEN_BACK);
    }
    state.last = event.id;
    return event;
  }

  async #inputOf(id: string): Promise<unknown> {
    const recent = this.#recent.find((call) => field(call, 'call_id') === id);
    if (recent) return inputIn(recent);
    for await (const line of this.earlierLines()) {
      const payload = line.includes(id) ? parseRecord(line)?.payload : undefined;
      if (field(payload, 'call_id') === id && field(payload, 'name')) return inputIn(payload);
    }
    return undefined;
  }
}
