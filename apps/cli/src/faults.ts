import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import { carryon } from './carryon.ts';

const REMEDIES: [codes: RegExp, remedy: string][] = [
  [/^(?:ENOSPC|EDQUOT)$/, 'Free some room, and try again.'],
  [/^(?:EACCES|EPERM)$/, 'Check its owner and permissions, and those of its folder.'],
  [/^EROFS$/, "Choose another place. CARRYON_HOME says where carryon's own files go."],
  [/^(?:ENOENT|ENOTDIR|EISDIR|EEXIST|ELOOP|ENAMETOOLONG)$/, 'Check that path.'],
];

const codeOf = (error: unknown) => (error instanceof Error && 'code' in error ? String(error.code) : '');
const nearest = (path: string): string => (existsSync(path) || path === dirname(path) ? path : nearest(dirname(path)));

/** The error for a file that lies where one of carryon's own folders should be, if one does. */
export function blockedHome(): CarryonError | undefined {
  const { dataDir, configDir } = carryon.home;
  const file = [dataDir, configDir].map(nearest).find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  if (!file) return undefined;
  const message = `carryon needs a folder for its own files, but ${file} is a file.`;
  return new CarryonError('home-unusable', message, 'Move that file away, or set CARRYON_HOME to a folder.');
}

const isFileInTheWay = (error: unknown): boolean =>
  error instanceof Error && (/^(?:ENOTDIR|EEXIST)$/.test(codeOf(error)) || isFileInTheWay(error.cause));

/** A refusal by the system as an error with a cause and a remedy. Any other error stays as it is. */
export function explained(error: unknown): unknown {
  const blocked = isFileInTheWay(error) && blockedHome();
  if (blocked) return blocked;
  const [, remedy] = REMEDIES.find(([codes]) => codes.test(codeOf(error))) ?? [];
  if (!remedy) return error;
  return new CarryonError('system-refused', `That could not be done: ${describeError(error)}.`, remedy, {
    cause: error,
  });
}
