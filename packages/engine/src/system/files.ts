import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { CarryonError } from '@carryon/core';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { tooLarge } from './input.ts';

/** Above the limit of any file that is read with `readText`. */
const MOST_BYTES = 20_000_000;

/** Only of a regular file: a device may never end, and some secret managers serve `.env` through a pipe. */
export function readText(path: string, mostBytes = MOST_BYTES): string {
  const stat = statSync(path);
  if (!stat.isFile()) throw new CarryonError('not-a-file', `${path} is not a regular file.`, 'Move it away.');
  if (stat.size > mostBytes) throw tooLarge(path, mostBytes, 'Check that it is the right file.');
  return decodeText(readFileSync(path));
}

/** UTF-8, or UTF-16 after its byte order mark. A byte that is neither becomes U+FFFD. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, 'utf-8');

/** As {@link readText}, but undefined for a file that is missing, unreadable or too large. */
export function readSmallFile(path: string, mostBytes = 1 << 20): string | undefined {
  try {
    return readText(path, mostBytes);
  } catch {
    return undefined;
  }
}

/** Changes whenever the file or folder does. */
export function stampOf(path: string): string {
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    return stat ? `${stat.ino}:${stat.size}:${stat.mtimeMs}` : '';
  } catch {
    return '';
  }
}

/** A file name for `key` that is valid on every system, and from which the key cannot be read. */
export function fileNameFor(key: string): string {
  return hash('sha256', key).slice(0, 24);
}

/** In bytes, and 0 if there is no such file. */
export const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** With its write-ahead log, which holds what was stored last. */
export const sizeOfStore = (path: string) => sizeOf(path) + sizeOf(`${path}-wal`);
