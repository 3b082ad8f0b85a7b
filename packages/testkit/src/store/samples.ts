import {
  type Batch,
  type Baton,
  type Event,
  fold,
  type Handoff,
  type IndexEntry,
  NONE_SKIPPED,
  type Run,
} from '@carryon/core';

export const at = (minute: number) => new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString();

/** Text that stores are known to refuse or alter. */
export const AWKWARD = "NUL \0, a lone \ud83d, 絵文字 🎉, \r\n, '); drop table events; --";

export function prompt(id: string, text = id, minute = 0): Event {
  return { id, at: at(minute), kind: 'prompt', text };
}

/** Found by the plain words of `text`, and tagged with how many there are. */
export function entry(text: string): IndexEntry {
  const terms = [...new Set(text.match(/[a-z\d_記憶é]{1,40}/g))];
  return { terms, length: terms.length, tag: terms.length };
}

export function batch(
  sessionId: string,
  version: number,
  events: Event[],
  session: Partial<Batch['session']> = {},
): Batch & Required<Pick<Batch, 'source'>> {
  return {
    source: {
      path: `/transcripts/${sessionId}`,
      version,
      cursor: { version },
      skipped: NONE_SKIPPED,
      readAt: at(version),
    },
    session: { id: sessionId, harness: 'test', project: 'shop', worktree: '/shop', ...session },
    events,
    entries: new Map(events.map((event) => [event.id, entry('text' in event ? event.text : '')])),
    tombstones: 0,
  };
}

export function handoff(sessionId: string, position = 0): Handoff {
  const state = fold([prompt('p', AWKWARD)]);
  return { version: 1, sessionId, harness: 'test', reason: 'exit', writtenAt: at(0), position, state };
}

export function receipt(from: string, to: string): Baton {
  return { from, to, form: 'whole', occasion: 'crash', deliveredAt: at(0), bytes: 1, text: AWKWARD };
}

export function run(sessionId: string, minute: number, worktree = '/shop'): Run {
  const process = { host: 'laptop', pid: 7, started: '1' };
  return {
    sessionId,
    harness: 'test',
    worktree,
    transcript: '/t',
    mode: 'test',
    attended: true,
    process,
    startedAt: at(minute),
  };
}
