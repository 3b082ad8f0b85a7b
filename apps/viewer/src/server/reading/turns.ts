import { clip, type EventOf, oneLine, type Session, type StoredEvent } from '@carryon/core';
import { shortPath } from '@carryon/engine/text';
import type { Archive } from '@carryon/memory';
import { type Diff, diffOf } from './diff.ts';

const MOST_BYTES = 12_000;
const MOST_DIFF_LINES = 300;
const SUBJECT_BYTES = 300;
const MOST_TASK_EVENTS = 1000;

/** An event, and for a call its result. */
export interface Paired {
  event: StoredEvent;
  result?: StoredEvent;
}

/** The same as the page draws it. */
export interface Turn extends Paired {
  /** What a folded call shows of itself. */
  subject?: string;
  /** The files that a call read or changed, from the root of the worktree. */
  paths?: string[];
  diff?: Diff;
  /** Something long has been cut. */
  clipped: boolean;
}

/** Each call takes its result. One whose call is not among `events` stays by itself. */
export function paired(events: StoredEvent[]): Paired[] {
  const results = new Map(events.flatMap((each) => (each.kind === 'result' ? [[each.call, each]] : [])));
  const taken = new Set<StoredEvent | undefined>(events.map(({ id }) => results.get(id)));
  return events.filter((event) => !taken.has(event)).map((event) => ({ event, result: results.get(event.id) }));
}

export const holds = ({ event, result }: Paired, position: number | undefined) =>
  event.position === position || (result !== undefined && result.position === position);

/** Masks, compares and only then cuts. The turn that holds the position `whole` is not cut. */
export async function turnsOf(archive: Archive, session: Session, rows: Paired[], whole?: number): Promise<Turn[]> {
  const titled = await withTaskTitles(archive, session, rows);
  const { worktree, masked } = await archive.masked({ worktree: session.worktree, masked: titled }, session);
  return masked.map((row) => {
    const { event } = row;
    const turn = { ...row, ...(event.kind === 'call' && described(event, worktree)) };
    return holds(row, whole) ? { ...turn, clipped: false } : shortened(turn);
  });
}

/** An update may give only a task's number. Its title is the last that it was given. */
async function withTaskTitles({ store }: Archive, { id }: Session, rows: Paired[]): Promise<Paired[]> {
  const last = rows.findLast(({ event }) => event.kind === 'tasks' && event.changes.some(({ title }) => !title));
  if (!last) return rows;
  const earlier = await store.events(id, { kind: 'tasks', before: last.event.position, limit: MOST_TASK_EVENTS });
  const given = earlier.flatMap((event) =>
    event.kind === 'tasks' ? event.changes.map((change) => ({ ...change, position: event.position })) : [],
  );
  return rows.map(({ event, result }) => {
    if (event.kind !== 'tasks') return { event, result };
    const titleOf = (key: string) =>
      given.findLast((each) => each.key === key && each.title && each.position < event.position)?.title;
    const changes = event.changes.map((change) => ({ ...change, title: change.title ?? titleOf(change.key) }));
    return { event: { ...event, changes } };
  });
}

function shortened({ diff, ...rest }: Omit<Turn, 'clipped'>): Turn {
  let clipped = diff !== undefined && diff.lines.length > MOST_DIFF_LINES;
  const cut = <T>(value: T, isShown: boolean): T =>
    JSON.parse(
      JSON.stringify(value, (_, each: unknown) => {
        if (typeof each !== 'string' || each.length <= MOST_BYTES) return each;
        clipped ||= isShown;
        return clip(each, MOST_BYTES, '\n[…]\n');
      }),
    );
  // An edit is shown as its diff, and not as its input.
  const event = cut(rest.event, !diff);
  const result = rest.result && cut(rest.result, true);
  const shown = diff && cut({ ...diff, lines: diff.lines.slice(0, MOST_DIFF_LINES) }, true);
  return { ...rest, event, result, diff: shown, clipped };
}

function described(call: EventOf<'call'>, worktree: string): Pick<Turn, 'subject' | 'paths' | 'diff'> {
  const { action, input } = call;
  const paths = action && 'paths' in action ? action.paths.map((path) => shortPath(path, worktree)) : undefined;
  const words =
    action?.type === 'command' ? action.command : action?.type === 'agent' ? action.task : paths?.join(', ');
  return { subject: oneLine(words || stringsIn(input).join(' · '), SUBJECT_BYTES), paths, diff: diffOf(call) };
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
