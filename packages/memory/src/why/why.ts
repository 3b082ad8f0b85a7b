import { oneLine, type Place, type StoredEvent } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { shortPath } from '../views/paths.ts';
import type { Selection } from '../views/selection.ts';
import { findEvents, visibleSession } from '../work/lookup.ts';
import { occasionOf, type Quote } from '../work/occasion.ts';
import { cameToNothing, type Stored } from '../work/steps.ts';
import { Code } from './code.ts';
import { type Source, type Traced, Tracer } from './tracer.ts';

const QUOTE_BYTES = 400;
/** A call may wait long for the user's consent, but one with the same subject a day apart made another commit. */
const COMMIT_REACH_MS = 86_400_000;

/** A call, and why it was made. */
export interface Deed {
  /** The call's. */
  id: string;
  sessionId: string;
  at: string;
  tool: string;
  /** What the user had asked for. */
  request?: Quote;
  /** What the agent had last said. */
  reason?: Quote;
}

/** The edit that wrote some lines of a file. */
export interface Origin extends Deed {
  file: string;
  lines: number[];
  /** Why it may not be the first to have written them. */
  doubt?: 'changed' | 'moved';
  /** The file that was edited, if that had a name which this one is not known to have had. */
  elsewhere?: string;
}

export interface TraceOptions extends Selection {
  /** Which lines, from 1. */
  lines: number[];
  /** When a line is known to have been there already, as by its commit. */
  existedAt?(line: number): Date | undefined;
}

/** The edits that wrote lines of a file, that of the most lines first, and the lines that no edit on record wrote. */
export async function traceLines(
  archive: Archive,
  file: Traced,
  { lines, existedAt, ...selection }: TraceOptions,
): Promise<{ origins: Origin[]; unknown: number[] }> {
  const tracer = await Tracer.of(archive, selection, file);
  const found = new Map<string, { source: Source; lines: number[] }>();
  const unknown: number[] = [];
  for (const line of lines.filter((each) => tracer.hasCode(each))) {
    const source = await tracer.sourceOf(line, existedAt?.(line));
    const key = JSON.stringify([source?.call.id, source && doubtOf(source)]);
    if (source) found.set(key, { source, lines: [...(found.get(key)?.lines ?? []), line] });
    else unknown.push(line);
  }
  const origins: Origin[] = [];
  for (const { source, lines } of found.values()) {
    const session = await archive.store.session(source.call.sessionId);
    if (!session) continue;
    const elsewhere = source.elsewhere && shortPath(source.elsewhere, session.worktree);
    const where = await archive.masked({ file: file.paths[0] ?? '', elsewhere }, session);
    origins.push({ ...(await deedOf(archive, source.call, session)), ...where, lines, doubt: doubtOf(source) });
  }
  return { origins: origins.sort((a, b) => b.lines.length - a.lines.length), unknown };
}

function doubtOf({ isMove, isWhole }: Source): Origin['doubt'] {
  return isMove ? 'moved' : isWhole ? undefined : 'changed';
}

/** The call that made a commit. It goes by the subject and the author's time, which a rebase leaves as they were. */
export async function findCommitter(
  archive: Archive,
  { subject, at }: { subject: string; at?: Date },
  selection: Selection,
): Promise<Deed | undefined> {
  const distance = (call: StoredEvent) => (at ? Math.abs(Date.parse(call.at) - at.getTime()) : 0);
  const calls = (await findEvents(archive, selection, { kind: 'call', words: `commit ${subject}`, limit: 50 })).filter(
    (call) =>
      distance(call) < COMMIT_REACH_MS && call.action?.type === 'command' && isCommitOf(call.action.command, subject),
  );
  for (const call of calls.sort((a, b) => distance(a) - distance(b))) {
    const session = await visibleSession(archive, call.sessionId);
    if (session && !(await cameToNothing(archive.store, call))) return deedOf(archive, call, session);
  }
  return undefined;
}

function isCommitOf(command: string, subject: string): boolean {
  return /\bgit\b.*\bcommit\b/.test(command) && new Code(command).text.includes(new Code(subject).text);
}

async function deedOf(archive: Archive, call: Stored<'call'>, place: Place): Promise<Deed> {
  const { request, reason } = await archive.masked(await occasionOf(archive.store, call), place);
  const short = (quote?: Quote) => quote && { id: quote.id, text: oneLine(quote.text, QUOTE_BYTES) };
  const { id, sessionId, at, tool } = call;
  return { id, sessionId, at, tool, request: short(request), reason: short(reason) };
}
