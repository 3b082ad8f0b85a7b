import { accessSync, constants, existsSync, mkdtempSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CarryonError } from '@carryon/core';
import type { Home } from './home.ts';

const REFUSALS = /^(?:EROFS|EPERM|EACCES|SQLITE_READONLY|SQLITE_CANTOPEN)/;

/** Whether an error, or what caused it, is the system's refusal of a write. */
export function isRefusedWrite(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ('code' in error && REFUSALS.test(String(error.code))) || isRefusedWrite(error.cause);
}

/** Catches the failure of a write that a call which only reads can do without. */
export function unlessReadOnly(error: unknown): undefined {
  if (!isRefusedWrite(error)) throw error;
}

function faultOf(action: () => void): string | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
}

const nearestFolder = (path: string): string =>
  existsSync(path) || path === dirname(path) ? path : nearestFolder(dirname(path));

/**
 * Whether something other than its permissions keeps this process from writing in carryon's folder. bubblewrap mounts
 * it read-only, and macOS's Seatbelt and Landlock refuse what the permissions allow.
 */
export function isWalledOff({ dataDir }: Home): boolean {
  const folder = nearestFolder(dataDir);
  const fault = faultOf(() => rmdirSync(mkdtempSync(join(folder, '.trial-'))));
  if (fault === 'EACCES') return faultOf(() => accessSync(folder, constants.W_OK)) === undefined;
  return fault === 'EROFS' || fault === 'EPERM';
}

export function sandboxError({ dataDir }: Home, cause?: unknown): CarryonError {
  return new CarryonError(
    'sandboxed',
    `This command runs in the agent's sandbox, which lets it write nothing in ${dataDir}.`,
    "carryon's tools run outside it: use `write_handoff`, `plan`, `record`, `search` or `show`. " +
      'For anything else, or if you have no such tools, ask the user to run the command in their own terminal.',
    { cause },
  );
}
