import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { CarryonError, oneLine, type Place } from '@carryon/core';
import { type Deed, findCommitter, type Origin, type Selection, traceLines } from '@carryon/memory';
import { lastSeen } from '@carryon/memory/internal';
import type { Services } from '../../services/services.ts';
import { decodeText } from '../../system/files.ts';
import { additionsOf, blame, type Commit, findCommit, pathsOf } from './provenance.ts';

/** More lines than this are generated, or data. */
const MOST_LINES = 3000;

/** Where some lines came from. */
export interface Why {
  /** The file asked about, from the root of the worktree. */
  file?: string;
  /** The line asked about, if it was only one. */
  line?: { number: number; text?: string };
  /** When a session last saw the file, if it is not on this disk and so was taken from the archive. */
  seenAt?: string;
  /** The commit asked about, or the one that brought the line. */
  commit?: Commit;
  /** The call that made the commit asked about. */
  committer?: Deed;
  origins: Origin[];
  /** How many lines no edit on record wrote. */
  unknown: number;
  /** How many lines were too many to look into. */
  untraced: number;
}

export interface Question {
  cwd: string;
  place: Place;
  selection: Selection;
}

/** `FILE:LINE`, also with a last line or, as compilers print it, a column. */
export const AT_LINE = /^(.+?)(?::|#L)(\d+)(?:-L?(\d+)|:\d+)?:?$/;

const numbers = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Answers for `FILE`, `FILE:LINE`, `FILE:FIRST-LAST` or a commit. Only files of the question's worktree are read. */
export async function why(services: Services, target: string, question: Question): Promise<Why> {
  const whole = fileAt(target, question);
  if (whole) return whyLines(services, whole, undefined, question);
  const [, name = target, first, last = first] = AT_LINE.exec(target) ?? [];
  if (first === undefined) {
    const commit = await findCommit(question.place.worktree, target);
    if (commit) return whyCommit(services, commit, question);
    throw new CarryonError(
      'id-unknown',
      `"${oneLine(target, 200)}" is no file or commit of this project.`,
      'Give FILE, FILE:LINE or a commit. `carryon timeline FILE` also knows files that are gone.',
    );
  }
  const range: [number, number] = [Number(first), Number(last)];
  if (range[0] < 1 || range[0] > range[1])
    throw new CarryonError(
      'usage',
      `"${oneLine(target, 200)}" names no line.`,
      'Lines count from 1, as in cart.ts:12-20.',
    );
  const path = fileAt(name, question);
  return path ? whyLines(services, path, range, question) : whyAbsent(services, name, range[0], question);
}

/** The path from the worktree's root of a file in it, given from `cwd` or from that root. */
function fileAt(name: string, { cwd, place: { worktree } }: Question): string | undefined {
  if (name.includes('\0') || !existsSync(worktree)) return undefined;
  return [resolve(cwd, name), resolve(worktree, name)]
    .filter((path) => existsSync(path) && statSync(path).isFile())
    .map((path) => relative(realpathSync.native(worktree), realpathSync.native(path)))
    .find((path) => !isAbsolute(path) && !path.startsWith(`..${sep}`))
    ?.replaceAll(sep, '/');
}

/** A file's text as a session's read of it would be archived. Lines keep their numbers, whatever is masked. */
async function asArchived({ archive }: Services, place: Place, path: string, text: string): Promise<string[]> {
  const { mask, screen } = await archive.maskingOf(place);
  const read = {
    tool: 'read',
    input: {},
    outcome: 'ok' as const,
    action: { type: 'read' as const, paths: [resolve(place.worktree, path)] },
  };
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const masked = mask(screen?.result(read, lines.join('\n')) ?? lines.join('\n')).split('\n');
  if (masked.length === lines.length) return masked;
  // Something of several lines was taken out, such as a key. A line that is left whole was no part of it.
  const kept = new Set(masked);
  return lines.map((line) => (kept.has(line) ? line : ''));
}

async function whyLines(
  services: Services,
  file: string,
  range: [number, number] | undefined,
  { place, selection }: Question,
): Promise<Why> {
  const { archive } = services;
  const { worktree } = place;
  const text = await asArchived(services, place, file, decodeText(readFileSync(resolve(worktree, file))));
  if (range && range[0] > text.length)
    throw new CarryonError('usage', `${file} has no line ${range[0]}.`, `Its last line is ${text.length}.`);
  const [first, last] = [range?.[0] ?? 1, Math.min(range?.[1] ?? text.length, text.length)];
  const lines = numbers(first, last);
  const blamed = await blame(worktree, file, range && [first, last]);
  const paths = [...new Set([...(await pathsOf(worktree, file)), ...[...blamed.values()].map(({ path }) => path)])];
  const { origins, unknown } = await traceLines(
    archive,
    { paths, text: text.join('\n') },
    { ...selection, lines: lines.slice(0, MOST_LINES), existedAt: (line) => blamed.get(line)?.committedAt },
  );
  const isOne = range !== undefined && first === last;
  const brought = isOne && blamed.get(first)?.commit;
  return {
    ...(await archive.masked({ file, commit: brought ? await findCommit(worktree, brought) : undefined }, place)),
    line: isOne ? { number: first, text: oneLine(text[first - 1] ?? '', 200) } : undefined,
    origins,
    unknown: unknown.length,
    untraced: Math.max(0, lines.length - MOST_LINES),
  };
}

async function whyAbsent(
  { archive }: Services,
  file: string,
  number: number,
  { place, selection }: Question,
): Promise<Why> {
  const seen = await lastSeen(archive, selection, file, number);
  if (!seen) {
    const message = `${oneLine(file, 200)} is not in this project's folder, and no session has shown its line ${number}.`;
    throw new CarryonError(
      'id-unknown',
      message,
      'Check the path. `carryon timeline FILE` lists the changes to a file.',
    );
  }
  const traced = { paths: [file], text: seen.text, at: new Date(seen.at) };
  const { origins, unknown } = await traceLines(archive, traced, { ...selection, lines: [number] });
  const line = { number, text: oneLine(seen.text.split('\n')[number - 1] ?? '', 200) };
  return {
    file: await archive.masked(file, place),
    line,
    seenAt: seen.at,
    origins,
    unknown: unknown.length,
    untraced: 0,
  };
}

async function whyCommit(services: Services, commit: Commit, { place, selection }: Question): Promise<Why> {
  const { archive } = services;
  const shown = await archive.masked(commit, place);
  const committer = await findCommitter(archive, { subject: shown.subject, at: new Date(commit.at) }, selection);
  const found: Why = { commit: shown, committer, origins: [], unknown: 0, untraced: 0 };
  let room = MOST_LINES;
  for await (const { path, lines, text } of additionsOf(place.worktree, commit)) {
    // A lock file must not use up the room of those that come after it.
    if (lines.length > room) {
      found.untraced += lines.length;
      continue;
    }
    room -= lines.length;
    const file = {
      paths: await pathsOf(place.worktree, path, commit.id),
      text: (await asArchived(services, place, path, text)).join('\n'),
      at: new Date(commit.committedAt),
    };
    const { origins, unknown } = await traceLines(archive, file, { ...selection, lines });
    found.origins.push(...origins);
    found.unknown += unknown.length;
  }
  found.origins.sort((a, b) => b.lines.length - a.lines.length);
  return found;
}
