import { createReadStream, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Store, StoreFiles } from '@carryon/core';
import { exclusively, withKnowledgeLock } from '@carryon/memory/internal/knowledge';
import { openVault } from '@carryon/shield/vault';
import { forgetInKnowledge } from '../library/forget.ts';
import { Shields } from '../secrets/shields.ts';
import type { Services, WithStore } from '../services/services.ts';
import type { Home } from '../system/home.ts';
import { addFile, filesIn, RECORDS, SETTINGS, storesIn, VAULT, verifyBackup } from './backup-contents.ts';

export interface Restored {
  /** When the backup was made. */
  createdAt: string;
  /** What was missing here, and has been put back. */
  sessions: number;
  events: number;
  files: number;
  /** The files that are here already and differ from the backup's. They stay as they are. */
  differing: string[];
}

const NOWHERE = { project: '', worktree: '' };

/**
 * Adds what the backup in `folder` has and `home` lacks. Nothing is overwritten, and nothing that has been forgotten
 * since comes back. Sessions may go on meanwhile, and if it is cut short the next call finishes it.
 */
export async function restoreBackup(
  home: Home,
  stores: StoreFiles,
  folder: string,
  withStore: WithStore,
): Promise<Restored> {
  const { createdAt, files } = await verifyBackup(folder);
  const listed = (file: string) => Object.hasOwn(files, file);
  const restored: Restored = { createdAt, sessions: 0, events: 0, files: 0, differing: [] };
  const addFiles = (root: string, names: string[]) => {
    for (const file of filesIn(folder, names).filter(listed)) {
      const path = join(root, file);
      const content = readFileSync(join(folder, file));
      if (addFile(path, content)) restored.files++;
      else if (!readFileSync(path).equals(content)) restored.differing.push(path);
    }
  };

  // In this order, since the settings and the vault decide how the rest is masked.
  addFiles(home.configDir, SETTINGS);
  const hasVault = VAULT.every(listed);
  if (hasVault) restoreVault(join(folder, 'vault'), join(home.dataDir, 'vault'));
  await withKnowledgeLock(home.dataDir, () => addFiles(home.dataDir, RECORDS));

  const theirShields = hasVault ? new Shields({ ...home, dataDir: folder }, {}) : undefined;
  for (const file of storesIn(folder).filter(listed)) {
    await withCopy(stores, join(folder, file), home, (backup) =>
      withStore(join(home.dataDir, file), async (services) => {
        if (theirShields) await resealPatches(backup, theirShields, services.shields);
        await forgetInRestoredFiles(services, backup);
        const { sessions, events } = await services.archive.absorb(backup);
        restored.sessions += sessions;
        restored.events += events;
      }),
    );
  }
  return restored;
}

/** A vault that is in use keeps its key, which running sessions hold, and gains the backup's values. */
function restoreVault(from: string, to: string): void {
  const keyPath = join(from, 'key');
  const theirs = openVault(from);
  // This refuses a key that is not the one that was lost.
  if (!existsSync(join(to, 'key')) && existsSync(join(to, 'secrets.log'))) openVault(to, { keyPath });
  addFile(join(to, 'key'), readFileSync(keyPath));

  let firstSeen = 0;
  const ours = openVault(to, { now: () => firstSeen });
  for (const project of theirs.projects()) {
    for (const entry of theirs.list(project)) {
      firstSeen = entry.firstSeen;
      ours.add(project, [entry], entry.source);
    }
  }
}

/** Opening a store may upgrade it, and taking it in changes it. */
async function withCopy(
  stores: StoreFiles,
  path: string,
  { dataDir }: Home,
  use: (copy: Store) => Promise<void>,
): Promise<void> {
  const scratch = join(dataDir, 'restoring');
  await exclusively(join(dataDir, 'locks', 'restore'), async () => {
    rmSync(scratch, { recursive: true, force: true });
    mkdirSync(scratch, { mode: 0o700 });
    try {
      await writeFile(join(scratch, 'store.db'), createReadStream(path), { mode: 0o600 });
      const copy = await stores.open(join(scratch, 'store.db'));
      await use(copy).finally(() => copy.close());
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  });
}

/** Patches are encrypted with the key of the vault that they were made under, which may not be this one's. */
async function resealPatches(backup: Store, from: Shields, to: Shields): Promise<void> {
  const theirs = await from.of(NOWHERE);
  const ours = await to.of(NOWHERE);
  for (const { id } of await backup.sessions()) {
    const handoff = await backup.handoff(id);
    const sealed = handoff?.snapshot?.patch?.sealed;
    const patch = sealed && !ours.unseal(sealed.base64) && theirs.unseal(sealed.base64);
    if (!patch) continue;
    sealed.base64 = ours.seal(patch) ?? sealed.base64;
    await backup.updateHandoff(id, () => handoff);
  }
}

async function forgetInRestoredFiles(services: Services, backup: Store): Promise<void> {
  const textsIn = async (store: Pick<Store, 'tombstones'>) =>
    (await store.tombstones(0)).filter((tombstone) => tombstone.type === 'text');
  const before = new Set((await textsIn(backup)).map(({ digest }) => digest));
  const since = (await textsIn(services.archive.store)).filter(({ digest }) => !before.has(digest));
  if (since.length > 0) await forgetInKnowledge(services, NOWHERE, since, false);
}
