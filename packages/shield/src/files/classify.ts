import { type SecretFile, secretFiles } from './patterns.ts';

/** Templates, public halves of keys, and source files that are only named after a secret file. */
const HARMLESS_NAME =
  /(?:^|[._-])(?:example|sample|template|tmpl|tpl|schema)(?:$|[._-])|\.(?:dist|defaults?|pub|md|[cm]?[jt]s|py)$/i;
const BACKUP_SUFFIX = /(?:\.(?:bak|old|orig|save)|~)$/i;

/** Each is compared with as many of a path's last names as it has itself, so that no match is searched for. */
let matchers: { file: SecretFile; depth: number; pattern: RegExp }[] | undefined;

function toMatchers(file: SecretFile) {
  const depthOf = (glob: string) => glob.split('/').length;
  return [...new Set(file.globs.map(depthOf))].map((depth) => {
    const sources = file.globs
      .filter((glob) => depthOf(glob) === depth)
      .map((glob) => glob.replaceAll('.', '\\.').replaceAll('*', '[^/]{0,255}'));
    return { file, depth, pattern: new RegExp(`^(?:${sources.join('|')})$`, 'i') };
  });
}

/** The kind of secret file that a POSIX or Windows path names, if any. It does not touch the file system. */
export function classifyPath(path: string): SecretFile | undefined {
  const names = path.replace(BACKUP_SUFFIX, '').split(/[\\/]+(?:\.[\\/]+)*/);
  if (HARMLESS_NAME.test(names.at(-1) ?? '')) return undefined;
  matchers ??= secretFiles.flatMap(toMatchers);
  const tails: string[] = [];
  return matchers.find(({ depth, pattern }) => {
    tails[depth] ??= names.slice(-depth).join('/');
    return pattern.test(tails[depth]);
  })?.file;
}
