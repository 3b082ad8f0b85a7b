import { CarryonError, describeError } from '@carryon/core';

/** SQLite's extended result code, or the system's. */
export function codeOf(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : '';
}

export function isDamage(error: unknown): boolean {
  return /^(?:SQLITE_NOTADB|SQLITE_CORRUPT|store-damaged)/.test(codeOf(error));
}

const CAUSES: [code: RegExp, ours: string, state: string, remedy: string][] = [
  [/NOTADB|CORRUPT/, 'store-damaged', 'is damaged', 'Run `carryon doctor --fix` to set it aside and recover from it.'],
  [/BUSY|PROTOCOL/, 'store-busy', 'is locked', 'Another program holds a lock on it: try again when that has finished.'],
  [/FULL|ENOSPC|EDQUOT/, 'store-unavailable', 'cannot be written', 'Free some room on its disk. Nothing was lost.'],
  [
    /READONLY|CANTOPEN|IOERR|PERM|EACCES|EROFS|ENOTDIR|EEXIST|ENOENT/,
    'store-unavailable',
    'cannot be used',
    'Check that its folder is writable and the disk is not full.',
  ],
  [
    /DLOPEN|bindings/,
    'store-unavailable',
    'cannot be opened',
    'Run `npm rebuild better-sqlite3`, or install carryon again.',
  ],
];

/** A fault of the file or its disk, with the file's name and a remedy. Any other error is a bug, and stays as it is. */
export function explain(error: unknown, path: string): unknown {
  if (CarryonError.is(error)) return error;
  const cause = describeError(error).split('\n')[0]?.replace(/\.$/, '') ?? '';
  const known = CAUSES.find(([code]) => code.test(codeOf(error) || cause));
  if (!known) return error;
  const [, code, state, remedy] = known;
  return new CarryonError(code, `The store at ${path} ${state}: ${cause}.`, remedy, { cause: error });
}
