import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { Archive, type Mask } from '@carryon/memory';

/** Runs `use` on an empty archive in a temporary folder, where a session's project is its folder. */
export async function withArchive<T>(use: (archive: Archive) => Promise<T>, mask: Mask = (value) => value): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'carryon-bench-'));
  const store = await openSqliteStore(join(folder, 'store.db'));
  try {
    return await use(
      new Archive({ store, maskFor: () => mask, placeOf: async (cwd = '') => ({ project: cwd, worktree: cwd }) }),
    );
  } finally {
    await store.close();
    rmSync(folder, { recursive: true });
  }
}
