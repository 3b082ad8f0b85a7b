import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { type Effect, type Event, oneLine, type SessionFacts } from '@carryon/core';
import { judgeRun } from '@carryon/core/internal';
import { Config, createServices, findHome, type Services, Shields } from '@carryon/engine';
import { recordRecall } from '../packages/engine/src/archive/quoting.ts';
import { helpWithFailure, hintsFor, recallFor } from '../packages/engine/src/features/recall/hints.ts';
import type { Hint } from '../packages/engine/src/features/recall/look-ups.ts';
import { sessionsIn } from './continuity.ts';
import { type Figure, typical } from './figure.ts';
import { readHaystacks } from './retrieval-sets.ts';

const KINDS = ['prompt', 'failure', 'file'] as const;
type Kind = (typeof KINDS)[number];

interface Turn {
  facts: SessionFacts;
  project: string;
  events: Event[];
}

/** Where the sessions are. */
export interface Replay {
  /** Transcripts, all of one project. */
  whole: string;
  /** More sessions of that project, as a labelled set that has only their prompts and replies. */
  prose?: string;
  /** Transcripts whose project is their folder. */
  others?: string;
}

/** Each session once. */
async function* sessionsOf({ whole, prose, others }: Replay): AsyncGenerator<Turn> {
  const ids = new Set<string>();
  for await (const session of sessionsIn(whole)) {
    ids.add(session.facts.id);
    yield { ...session, project: 'replayed' };
  }
  for (const { sessions } of prose ? readHaystacks(prose) : []) {
    for (const { id, turns } of sessions.filter((each) => !ids.has(each.id))) {
      const events = turns.map(
        ({ role, text, at }, index): Event => ({
          id: `${id}-${index}`,
          at,
          kind: role === 'user' ? 'prompt' : 'reply',
          text,
        }),
      );
      yield { facts: { id, cwd: '/replayed' }, events, project: 'replayed' };
    }
  }
  for await (const session of others ? sessionsIn(others) : []) yield { ...session, project: session.facts.cwd ?? '' };
}

/** The turns of all sessions, in the order that they began. */
async function turnsIn(replay: Replay): Promise<Turn[]> {
  const turns: Turn[] = [];
  for await (const { facts, events, project } of sessionsOf(replay)) {
    for (const [index, event] of events.entries()) {
      if (index === 0 || (event.kind === 'prompt' && !event.aside)) turns.push({ facts, project, events: [] });
      turns.at(-1)?.events.push(event);
    }
  }
  return turns.sort((a, b) => (a.events[0]?.at ?? '').localeCompare(b.events[0]?.at ?? ''));
}

/** The look-ups that a live turn would cause, each with what caused it. `opened` are the files of its context so far. */
function* lookUpsIn(services: Services, { facts, events }: Turn, opened: Set<string>) {
  const session = { id: facts.id, cwd: facts.cwd ?? '', transcript: '', attended: true };
  const calls = new Map(events.flatMap((event) => (event.kind === 'call' ? [[event.id, event]] : [])));
  const lookUp = (kind: Kind, cause: string, run: () => Promise<(Hint | Effect)[]>) => ({ kind, cause, run });
  for (const event of events) {
    if (event.kind === 'compaction') opened.clear();
    if (event.kind === 'prompt')
      yield lookUp('prompt', event.text, () => recallFor(services, { type: 'prompt', session, text: event.text }));
    const { action, tool = '', input } = (event.kind === 'result' && calls.get(event.call)) || {};
    if (event.kind !== 'result' || !action) continue;
    const { outcome, text: value } = event;
    if (action.type === 'command' && (outcome === 'error' || judgeRun(action.command, outcome, value).culprit)) {
      const result = { type: 'tool-result', session, tool, input, action, outcome, value } as const;
      yield lookUp('failure', `${oneLine(action.command, 150)} ⇒ ${value.slice(-500)}`, () =>
        helpWithFailure(services, result),
      );
    }
    for (const path of 'paths' in action ? action.paths.filter((each) => !opened.has(each)) : []) {
      opened.add(path);
      const [first] = events;
      yield lookUp('file', first?.kind === 'prompt' ? first.text : '', () =>
        hintsFor(services, { type: 'touched', session, paths: [path] }),
      );
    }
  }
}

/** Replays sessions turn by turn, and counts what memory says unasked. It prints each line. */
export async function benchUnasked(replay: Replay): Promise<Figure[]> {
  const env = { CARRYON_HOME: mkdtempSync(join(tmpdir(), 'carryon-bench-')) };
  const shields = new Shields(findHome(env), env);
  const store = await openSqliteStore(shields.home.storeFile);
  let now = new Date();
  const services = createServices({ store, shields, readers: [], config: Config.parse({}), now: () => now });

  const turns = await turnsIn(replay);
  const opened = new Map(turns.map(({ facts }) => [facts.id, new Set<string>()]));
  const lookUps: { kind: Kind; turn: Turn; hasSpoken: boolean; ms: number }[] = [];
  for (const turn of turns) {
    const { facts, project, events } = turn;
    services.places.of = async (worktree = '') => ({ project, worktree });
    now = new Date(events.at(-1)?.at ?? now);
    for (const { kind, cause, run } of lookUpsIn(services, turn, opened.get(facts.id) ?? new Set())) {
      const start = performance.now();
      const [effect] = await run();
      lookUps.push({ kind, turn, hasSpoken: effect !== undefined, ms: performance.now() - start });
      if (effect && 'receipt' in effect) await recordRecall(services, { to: facts.id, ...effect.receipt }, effect.text);
      if (effect?.type === 'inject')
        console.error(`[${kind}] ${oneLine(cause, 600)}\n${effect.text.split('\n').slice(2, -1).join('\n')}\n`);
    }
    await services.archive.add({ ...facts, harness: 'claude', ...(await services.places.of(facts.cwd)) }, events);
  }
  await services.jobs.close();
  await store.close();
  rmSync(env.CARRYON_HOME, { recursive: true });

  const spoken = lookUps.filter(({ hasSpoken }) => hasSpoken);
  const share = (100 * new Set(spoken.map(({ turn }) => turn)).size) / turns.length;
  return [
    { name: `turns with something unasked, of ${turns.length}`, value: share, unit: '%', target: 'at most 10' },
    ...KINDS.flatMap((kind) => {
      const all = lookUps.filter((each) => each.kind === kind);
      return [
        {
          name: `answers, to ${all.length} look-ups for a ${kind}`,
          value: all.filter((each) => each.hasSpoken).length,
          unit: '',
        },
        { name: '  time for one', ...typical(all.map(({ ms }) => ms)), unit: 'ms' },
      ];
    }),
  ];
}
