import { whenFree } from '@carryon/core/internal';
import writeFileAtomic from 'write-file-atomic';

/** Writes a file in one step. Its permissions stay, unless a `mode` is given, and so does a link to it. */
export function replaceFile(
  path: string,
  content: string | Buffer,
  options?: { mode?: number; fsync?: boolean },
): void {
  whenFree(path, () => writeFileAtomic.sync(path, content, options));
}
