import { type SecretFile, secretFiles } from './patterns.ts';

/** Templates, public halves of keys, and source files that are only named after a secret file. */
const HARMLESS_NAME =
  /(?:^|[._-])(?:example|sample|template|tmpl|tpl|schema)(?:$|[._-])|\.(?:dist|defaults?|pub|md|[cm]?[jt]s|py)$/i;
const BACKUP_SUFFIX = /(?:\.(?:bak|old|orig|save)|~)$/i;

let matchers: { file: SecretFile; pattern: RegExp }[] | undefined;

function toPattern(globs: readonly string[]): RegExp {
  const sources = globs.map((glob) => glob.replaceAll('.', '\\.').replaceAll('*', '[^/]{0,255}'));
  return new RegExp(`(?:^|/)(?:${sources.join('|')})$`, 'i');
}

/** The kind of secret file that a POSIX or Windows path names, if any. It does not touch the file system. */
export function classifyPath(path: string): SecretFile | undefined {
  const normal = path.replace(/[\\/]+(?:\.[\\/]+)*/g, '/').replace(BACKUP_SUFFIX, '');
  if (HARMLESS_NAME.test(normal.slice(normal.lastIndexOf('/') + 1))) return undefined;
  matchers ??= secretFiles.map((file) => ({ file, pattern: toPattern(file.globs) }));
  return matchers.find(({ pattern }) => pattern.test(normal))?.file;
}
