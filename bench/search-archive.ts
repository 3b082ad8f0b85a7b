import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { Archive } from '@carryon/memory';

/** Runs `use` on an empty archive in a temporary folder, where all transcripts belong to one project. */
export async function withArchive<T>(use: (archive: Archive) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'carryon-bench-'));
  const store = await openSqliteStore(join(folder, 'store.db'));
  try {
    return await use(
      new Archive({
        store,
        maskFor: () => (value) => value,
        placeOf: async () => ({ project: 'bench', worktree: '/bench' }),
      }),
    );
  } finally {
    await store.close();
    rmSync(folder, { recursive: true });
  }
}
