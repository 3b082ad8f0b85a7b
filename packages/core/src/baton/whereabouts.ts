/** Where things are: the files and symbols in play, and the commands that work. */

import { ranked, weightAt } from '../fold/mentions.ts';
import type { FullState } from '../fold/state.ts';
import { byteLength } from '../text.ts';
import { isWindowsPath, pathKey } from '../windows.ts';
import { point } from './items.ts';
import type { Item } from './layout.ts';
import { type BatonSource, filePaths, isConflict, isStale, openErrors, relative } from './parts.ts';

const SYMBOLS_CONSIDERED = 120;

/** The weight of a mention that no longer counts. */
const FADED = 0.1;
/** What looks like a file of the project and is not: a path elsewhere, a diff's side, a dependency, a record, "Node.js". */
const NOT_SOURCE =
  /^\/|^\.\.\/|^[ab]\/|^path\/to\/|node_modules|site-packages|(?:^|\/)dist\/|[\da-f]{8}-[\da-f]{4}|^[A-Z][a-z]+\.js$/;

const slashed = (path: string) => path.replaceAll('\\', '/');
const endsIn = (path: string, end: string) => `/${slashed(path)}`.endsWith(`/${slashed(end).replace(/^\.?\//, '')}`);

/** Edited files, the latest first. A snapshot knows what git has, and also what shell commands changed. */
export function editedFiles({ state, snapshot, cwd, reason }: BatonSource): {
  uncommitted: string[];
  committed: string[];
} {
  // Git's own files, and the plans that a harness keeps in the user's home, are never committed.
  const isOutside = (path: string) => /^(?:\/|\w:).*\/\.\w+\/plans\/|(?:^|\/)\.git\//.test(slashed(path));
  const edited = filePaths({ state, cwd }, 'edited').filter((path) => !isOutside(path));
  const files = new Map(state.files.map((file) => [relative(file.path, cwd), file]));
  // As a session ends, its transcript may gain a line or two after the last snapshot.
  const lastChange = reason === 'clear' || reason === 'exit' ? state.files.at(-1)?.at : state.updatedAt;
  const isExact = snapshot?.head && !snapshot.problem && snapshot.takenAt >= (lastChange ?? '');
  const dirty = [...(snapshot?.patch?.files ?? []), ...(snapshot?.patch?.omitted ?? [])].map(({ path }) =>
    relative(`${snapshot?.root}/${path}`, cwd),
  );
  const conflicts = openErrors(state).filter(isConflict);
  const conflicted = conflicts[0]?.message.match(/(?<=Merge conflict in ).+/g) ?? [];
  const changed = isExact ? dirty : [...new Set([...conflicted, ...(state.dirty ?? [])])];
  /** Undefined if it cannot be told, as in the middle of a rebase. */
  const isCommitted = (path: string) => {
    const file = files.get(path);
    const isInTree = snapshot && file && pathKey(file.path).startsWith(`${pathKey(snapshot.root)}/`);
    if (isExact && isInTree) return !dirty.some((other) => slashed(other) === slashed(path));
    if (file?.git !== 'committed' && file?.git !== 'unknown') return false;
    if (changed.some((other) => endsIn(path, other))) return false;
    return file.git === 'unknown' || conflicts.length > 0 ? undefined : true;
  };
  const byCommands = changed.filter(
    (path) => !edited.some((other) => endsIn(other, path) && (!isExact || endsIn(path, other))),
  );
  return {
    uncommitted: [...edited.filter((path) => isCommitted(path) === false), ...byCommands],
    committed: edited.filter(isCommitted),
  };
}

/** The files that were used or spoken of, other than `listed`, the most present first. */
export function filesInPlay(state: FullState, cwd: string | undefined, listed: string[]): string[] {
  const used = [...filePaths({ state, cwd }, 'edited'), ...filePaths({ state, cwd }, 'read')];
  const weights = new Map<string, number>(used.map((path, index) => [path, 1 / (1 + index / 20)]));
  // In a text, a path is read only from its last space or accent on: `/my shop/a.ts` is noted as `shop/a.ts`.
  const stub = /(?<=[^\w./@:-])[\w./@-]+$/.exec(slashed(cwd ?? ''))?.[0];
  const folded = (path: string) => (isWindowsPath(cwd ?? '') ? path.toLowerCase() : path);
  const isCutFrom = (whole: string, path: string) =>
    whole.endsWith(path) && /[^\w./\\@-]$/.test(whole.slice(0, -path.length));
  const mended = (path: string) =>
    used.find((other) => isCutFrom(other, path)) ??
    (stub && folded(path).startsWith(folded(`${stub}/`)) && !used.includes(path) ? path.slice(stub.length + 1) : path);
  const mentioned = state.mentions.paths
    .map((mention) => ({
      path: mended(relative(mention.name, cwd).replace(/^\.\/|^@/, '')),
      weight: weightAt(mention, state.stepCount),
    }))
    .sort((a, b) => b.path.length - a.path.length);
  for (const { path, weight } of mentioned) {
    const known = [...weights.keys()].find((other) => endsIn(other, path)) ?? path;
    weights.set(known, (weights.get(known) ?? 0) + weight);
  }
  return [...weights]
    .filter(
      ([path, weight]) => !listed.includes(path) && (used.includes(path) || (weight > FADED && !NOT_SOURCE.test(path))),
    )
    .sort((a, b) => b[1] - a[1])
    .map(([path]) => path);
}

/** Paths with each folder said once: `src/: a.ts, b.ts`. */
export function byFolder(paths: string[]): string {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    const folder = /^.*[\\/]/.exec(path)?.[0] ?? '';
    folders.set(folder, [...(folders.get(folder) ?? []), path.slice(folder.length)]);
  }
  const row = ([folder, names]: [string, string[]]) =>
    folder && names.length > 1 ? `- In ${folder}: ${names.join(', ')}` : `- ${folder}${names.join(', ')}`;
  return [...folders].map(row).join('\n');
}

/** The most present first. */
export function symbolsInPlay({ mentions, stepCount }: FullState): string[] {
  return ranked(mentions.names, stepCount)
    .slice(0, SYMBOLS_CONSIDERED)
    .map(({ name }) => name);
}

/** As many of `symbols` as fit in `bytes`, without those that `said` or a longer one of them holds already. */
export function otherSymbols(symbols: string[], said: string, bytes: number): string {
  let shown: string[] = [];
  for (const name of symbols) {
    if (said.includes(name) || shown.some((other) => other.includes(name))) continue;
    const more = [...shown.filter((other) => !name.includes(other)), name];
    if (byteLength(more.join(', ')) > bytes) break;
    shown = more;
  }
  return shown.join(', ');
}

/** Checks that have been run, the last of each sort first, and then those that were only spoken of. */
export function commandsOf({ checks, mentions, stepCount }: FullState, cwd: string | undefined): Item[] {
  const sortOf = ({ signature }: (typeof checks)[number]) => signature.slice(0, 2).join(' ');
  const ran = checks
    .filter((check) => !isStale(check))
    .reverse()
    .filter((check, index, all) => all.findIndex((other) => sortOf(other) === sortOf(check)) === index);
  // The last run of each kind stands with its verdict.
  const unsaid = ran.filter(
    (check) => check.kind === 'format' || check !== checks.findLast(({ kind }) => kind === check.kind),
  );
  const named = ranked(mentions.commands, stepCount)
    .map(({ name }) => name)
    .filter((name) => !ran.some(({ command }) => command.includes(name)));
  return [
    ...[...new Set(unsaid.map(({ command }) => command))].map((command) => point('', relative(command, cwd))),
    ...(named.length > 0 ? [point('Also spoken of: ', named.slice(0, 6).join(', '))] : []),
  ];
}
