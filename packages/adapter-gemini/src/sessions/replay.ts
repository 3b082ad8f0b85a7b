/**
 * Replays a log. Gemini CLI writes a message again whenever it changes, copies those that a compression keeps, and
 * patches out those that the model is no longer sent. The archive wants each thing that happened once, and keeps it.
 */
import { basename, dirname } from 'node:path';
import { field, member } from '@carryon/adapter-kit';
import { stableId, type Translation } from '@carryon/adapter-kit/node';
import type { Draft, Event, SessionFacts } from '@carryon/core';
import { listOf, textsIn } from '../tools.ts';
import { callDrafts, type Earlier, hasEnded, resultDrafts } from './calls.ts';
import { noticeDrafts, snapshotDrafts, typedText, userDrafts } from './messages.ts';
import { Header, isSnapshot, Message } from './records.ts';

/** How far back a rewind can be followed. The state is saved at every turn's end. */
const PROMPTS_KEPT = 200;
/** A compression writes its copies at once, so this ends them if the patch that should has been lost. */
const COPYING_MS = 2000;

/** It holds none of the session's text, as it is stored unmasked. */
export interface State {
  session: SessionFacts;
  agent?: string;
  /** The time of the last record that had one. */
  at: string;
  /** The last event's id. */
  last: string | null;
  /** The keys of the events that the latest response has given so far. */
  response?: { id: string; given: string[] };
  /** Where a rewind can lead: each prompt's message, a digest of its text, and the event before it. */
  prompts: [message: string, digest: string, before: string | null][];
  /** The model has yet to give the turn's last reply. */
  isInTurn?: boolean;
  /** The turn is only there to be ended by `/carryon:relay`. */
  isRelaying?: boolean;
  /** When the compression began whose copies are being written. */
  copyingSince?: string;
}

/** A subagent's log lies in a folder that is named after its session. */
export const sessionOf = (path: string, { sessionId, kind }: Header) =>
  kind === 'subagent' && basename(dirname(path)) !== 'chats' ? basename(dirname(path)) : sessionId;

export function newState(path: string, header: Header, at: string): State {
  const agent = header.kind === 'subagent' ? header.sessionId : undefined;
  return { session: { id: sessionOf(path, header) }, agent, at, last: null, prompts: [] };
}

const short = (text: string) => stableId(text).slice(0, 8);

export class Replay {
  constructor(
    private readonly state: State,
    private readonly earlier: Earlier,
  ) {}

  async translate(record: unknown): Promise<Translation> {
    const message = Message.safeParse(record).data;
    if (message) return this.#message(message);
    if (member(record, '$set')) return this.#all(listOf(member(member(record, '$set'), 'messages')));
    const target = field(record, '$rewindTo');
    if (!target && !member(record, '$patch')) return { isUnknown: !Header.safeParse(record).success };
    this.state.copyingSince = undefined;
    return { events: target ? this.#rewind(target) : [] };
  }

  /** Some versions save the whole history again, where later ones patch it. The archive keeps each id once. */
  async #all(messages: unknown[]): Promise<Translation> {
    const events: Event[] = [];
    for (const message of messages) events.push(...((await this.translate(message)).events ?? []));
    if (messages.length > 0) this.state.copyingSince = undefined;
    return { events };
  }

  async #message(message: Message): Promise<Translation> {
    const { state } = this;
    const { id, type, model, content } = message;
    state.at = message.timestamp ?? state.at;
    if (model || Date.parse(state.at) - Date.parse(state.copyingSince ?? '') > COPYING_MS)
      state.copyingSince = undefined;
    if (type === 'gemini') return { events: model || !Array.isArray(content) ? await this.#response(message) : [] };
    if (type === 'user') return { events: this.#user(message) };
    const drafts = noticeDrafts(message);
    return drafts ? { events: this.#events(id, drafts) } : { isUnknown: true };
  }

  #user(message: Message): Event[] {
    const { state } = this;
    if (isSnapshot(message)) {
      state.copyingSince = state.at;
      return state.agent ? [] : this.#events(message.id, snapshotDrafts(message));
    }
    // A subagent's task is in the call that started it.
    if (state.agent) return [];
    const typed = typedText(message);
    const digest = short(typed?.text ?? '');
    if (state.copyingSince) {
      const original = state.prompts.findLast(([, each]) => each === digest);
      if (original) this.#mark(message.id, digest, original[2]);
      return [];
    }
    // A turn that another hook has started is shown as the last prompt was.
    if (typed && !typed.wasSent && !typed.text.startsWith('/') && digest === state.prompts.at(-1)?.[1]) return [];
    if (typed) this.#mark(message.id, digest, state.last);
    if (textsIn(message.content).length > 0) state.isRelaying = /^\/carryon:relay\b/.test(typed?.text ?? '');
    state.isInTurn ||= typed !== undefined;
    return this.#events(
      message.id,
      userDrafts(message, typed, (key) => this.#idOf(message.id, key)),
    );
  }

  async #response({ id, content, model = 'gemini', tokens, toolCalls = [] }: Message): Promise<Event[]> {
    const { state } = this;
    if (state.response?.id !== id) state.response = { id, given: [] };
    const { given } = state.response;
    const isNew = (key: string) => !given.includes(key) && given.push(key) > 0;
    const isFirst = given.length === 0;
    const text = textsIn(content).join('').trim();
    state.isInTurn = toolCalls.length > 0 || !text;

    const said: Draft[] = text && !state.isRelaying && isNew('reply') ? [{ kind: 'reply', text, key: 'reply' }] : [];
    for (const call of toolCalls) if (isNew(call.id)) said.push(...callDrafts(call, state.session.cwd));
    const [first] = said;
    if (isFirst && tokens && (first?.kind === 'reply' || first?.kind === 'call'))
      first.usage = { model, contextTokens: tokens.input, outputTokens: tokens.output };

    const events = this.#events(id, said);
    for (const call of toolCalls.filter((each) => hasEnded(each) && isNew(`${each.id} result`))) {
      if (call.timestamp && call.timestamp > state.at) state.at = call.timestamp;
      events.push(...this.#events(id, await resultDrafts(call, this.#idOf(id, call.id), this.earlier)));
    }
    return events;
  }

  /** Gemini CLI also takes back a turn that was interrupted or failed, but what was asked and done in that still counts. */
  #rewind(target: string): Event[] {
    const { state } = this;
    const index = state.prompts.findLastIndex(([message]) => message === short(target));
    const to = state.prompts[index]?.[2];
    const isRollback = state.isInTurn && index === state.prompts.length - 1;
    state.isInTurn = false;
    if (to === undefined || isRollback) return [];
    state.prompts.length = index;
    return this.#events(target, [{ kind: 'rewind', to }]);
  }

  #mark(message: string, digest: string, before: string | null): void {
    this.state.prompts = [...this.state.prompts.slice(1 - PROMPTS_KEPT), [short(message), digest, before]];
  }

  #idOf(message: string, key: string): string {
    return stableId('gemini', this.state.session.id, message, key);
  }

  #events(message: string, drafts: Draft[]): Event[] {
    const { state } = this;
    const { at, agent } = state;
    return drafts.map(({ key, ...draft }) => {
      state.last = this.#idOf(message, key ?? draft.kind);
      return { ...draft, id: state.last, at, ...(agent && { agent }) };
    });
  }
}
