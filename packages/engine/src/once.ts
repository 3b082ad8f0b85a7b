import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const seen = new Set<string>();

/**
 * True the first time that any process asks with this key. The mark is an empty file in the temporary folder, since
 * a hook process lives for one event and the trouble being reported may be with carryon's own folder.
 */
export function isFirstTime(key: string): boolean {
  if (seen.has(key)) return false;
  seen.add(key);
  try {
    writeFileSync(join(tmpdir(), `carryon-told-${hash('sha256', key).slice(0, 24)}`), '', { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    return !(error instanceof Error && 'code' in error && error.code === 'EEXIST');
  }
}
