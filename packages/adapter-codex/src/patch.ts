/** The format of Codex's `apply_patch` tool. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

export interface Hunk {
  /** A line that comes somewhere before the hunk. */
  anchor?: string;
  before: string[];
  after: string[];
  isAtEnd?: boolean;
}

export interface FilePatch {
  change: 'Add' | 'Update' | 'Delete';
  path: string;
  movedTo?: string;
  hunks: Hunk[];
}

export function parsePatch(patch: string): { files: FilePatch[]; isWellFormed: boolean } {
  const lines = patch.trim().split(/\r?\n/);
  const files: FilePatch[] = [];
  let isWellFormed = lines[0] === '*** Begin Patch' && lines.at(-1) === '*** End Patch';
  for (const line of lines.filter((each) => !/^\*\*\* (?:Begin|End) Patch/.test(each))) {
    const [, change, path = ''] = /^\*\*\* (Add|Update|Delete) File: (.+)/.exec(line) ?? [];
    const file = files.at(-1);
    if (change) files.push({ change: change as FilePatch['change'], path: path.trim(), hunks: [] });
    else if (file && line.startsWith('*** Move to: ')) file.movedTo = line.slice('*** Move to: '.length).trim();
    else if (!file || !addLine(file, line)) isWellFormed = false;
  }
  return { files, isWellFormed };
}

/** The hunks of a unified diff, which have the same form. */
export function hunksOf(diff: string): Hunk[] {
  const file: FilePatch = { change: 'Update', path: '', hunks: [] };
  for (const line of diff.trimEnd().split('\n')) addLine(file, line);
  return file.hunks;
}

/** Says whether such a line may stand there. */
function addLine({ change, hunks }: FilePatch, line: string): boolean {
  if (change === 'Delete' || (change === 'Add' && !line.startsWith('+'))) return false;
  const isHeader = /^@@(?: |$)/.test(line);
  const hunk = (!isHeader && hunks.at(-1)) || { before: [], after: [] };
  if (hunk !== hunks.at(-1)) hunks.push(hunk);
  if (isHeader) hunk.anchor = line.slice(3) || undefined;
  else if (line === '*** End of File') hunk.isAtEnd = true;
  else if (/^[^-+ ]/.test(line)) return false;
  else {
    if (!line.startsWith('+')) hunk.before.push(line.slice(1));
    if (!line.startsWith('-')) hunk.after.push(line.slice(1));
  }
  return true;
}

export const pathsOf = ({ path, movedTo }: FilePatch) => (movedTo ? [path, movedTo] : [path]);

/** Why Codex would refuse a patch with an error that quotes it, in words that quote none of its lines. */
export function whyPatchFails(patch: string, cwd: string): string | undefined {
  const { files, isWellFormed } = parsePatch(patch);
  if (!isWellFormed) return 'it is not well formed';
  const named = files.flatMap(pathsOf).map((path) => resolve(cwd, path));
  if (new Set(named).size < named.length) return 'it names a file twice';
  const misfit = files.find(({ change, path, hunks }) => change === 'Update' && !fits(hunks, resolve(cwd, path)));
  return misfit && `the lines that it expects are not in ${misfit.path}`;
}

function fits(hunks: Hunk[], path: string): boolean {
  let lines: string[];
  try {
    lines = readFileSync(path, 'utf8').replace(/\n$/, '').split('\n');
  } catch {
    return false;
  }
  let from = 0;
  return hunks.every(({ anchor, before, after, isAtEnd }) => {
    if (anchor) from = endOfMatch(lines, [anchor], from);
    if (from < 0 || before.length === 0) return from >= 0 && after.length > 0;
    const start = isAtEnd ? Math.max(from, lines.length - before.length) : from;
    from = endOfMatch(lines, before, start);
    if (from < 0 && before.at(-1) === '') from = endOfMatch(lines, before.slice(0, -1), start);
    return from >= 0;
  });
}

/** Codex takes an exact match if there is one, and only then one that differs in white space. */
const LENIENCIES = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

function endOfMatch(lines: string[], sought: string[], from: number): number {
  for (const plain of LENIENCIES)
    for (let start = from; start + sought.length <= lines.length; start++)
      if (sought.every((line, index) => plain(line) === plain(lines[start + index] ?? '')))
        return start + sought.length;
  return -1;
}
