// Names from the first release that have been replaced. Programs written against them keep working.

import { appendOnly } from './append-only.ts';
import type { ReadableFile } from './lines.ts';

/** @deprecated Use `appendOnly`. */
export function steady(file: ReadableFile): ReadableFile {
  return appendOnly(file);
}
