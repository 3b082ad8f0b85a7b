import { memoize } from '../memo.ts';
import { type SecretFile, secretFiles } from './patterns.ts';

/** Templates, public halves of keys, and source files that are only named after a secret file. */
const HARMLESS_NAME =
  /(?:^|[._-])(?:example|sample|template|tmpl|tpl|schema)(?:$|[._-])|\.(?:dist|defaults?|pub|md|[cm]?[jt]s|py)$/i;
const BACKUP_SUFFIX = /(?:\.(?:bak|old|orig|save)|~)$/i;

const depthOf = (glob: string) => glob.split('/').length;

/** Each is compared with as many of a path's last names as it has itself, so that no match is searched for. */
function matcherFor(globs: readonly string[]): (names: readonly string[]) => boolean {
  const patterns = [...new Set(globs.map(depthOf))].map((depth) => {
    const sources = globs
      .filter((glob) => depthOf(glob) === depth)
      .map((glob) => glob.replaceAll('.', '\\.').replaceAll('*', '[^/]{0,255}'));
    return { depth, pattern: new RegExp(`^(?:${sources.join('|')})$`, 'i') };
  });
  return (names) => patterns.some(({ depth, pattern }) => pattern.test(names.slice(-depth).join('/')));
}

let matchesAny: ReturnType<typeof matcherFor> | undefined;
let matchers: (typeof matchesAny)[] | undefined;

/** The kind of secret file that a POSIX or Windows path names, if any. It does not touch the file system. */
export function classifyPath(path: string): SecretFile | undefined {
  return remembered(path);
}

const remembered = memoize(classify);

function classify(path: string): SecretFile | undefined {
  const names = path.replace(BACKUP_SUFFIX, '').split(/[\\/]+(?:\.[\\/]+)*/);
  matchesAny ??= matcherFor(secretFiles.flatMap(({ globs }) => globs));
  if (!matchesAny(names) || HARMLESS_NAME.test(names.at(-1) ?? '')) return undefined;
  matchers ??= secretFiles.map(({ globs }) => matcherFor(globs));
  return secretFiles.find((_, index) => matchers?.[index]?.(names));
}
