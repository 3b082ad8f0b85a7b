import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { CarryonError, type StoreFiles } from '@carryon/core';
import { whenFree } from '@carryon/core/internal';
import { withKnowledgeLock } from '@carryon/memory/internal/knowledge';
import type { Home } from '../system/home.ts';
import {
  addFile,
  digestOf,
  everythingIn,
  filesIn,
  MANIFEST,
  type Manifest,
  RECORDS,
  SETTINGS,
  storesIn,
  VAULT,
  VERSION,
} from './backup-contents.ts';

export interface Backup {
  folder: string;
  files: number;
  bytes: number;
  hasVault: boolean;
}

/** Writes all that cannot be made again to `folder`, which appears whole or not at all. Sessions may go on meanwhile. */
export async function writeBackup(
  home: Home,
  stores: StoreFiles,
  folder: string,
  { vault }: { vault: boolean },
): Promise<Backup> {
  checkDestination(home, folder);
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}.partial-`);
  const copy = (root: string, names: string[]) => {
    for (const file of filesIn(root, names)) addFile(join(draft, file), readFileSync(join(root, file)));
  };
  try {
    addFile(join(draft, '.gitignore'), '*\n');
    for (const store of storesIn(home.dataDir)) await copyStore(stores, join(home.dataDir, store), join(draft, store));
    copy(home.configDir, SETTINGS);
    if (filesIn(home.dataDir, RECORDS).length > 0)
      await withKnowledgeLock(home.dataDir, () => copy(home.dataDir, RECORDS));
    // Last, so that it has the value of every placeholder in the rest.
    if (vault) copy(home.dataDir, VAULT);

    const files = everythingIn(draft);
    if (files.length === 0)
      throw new CarryonError('nothing-to-back-up', `${home.dataDir} holds nothing yet.`, 'Check CARRYON_HOME.');
    const manifest: Manifest = { version: VERSION, createdAt: new Date().toISOString(), files: {} };
    for (const file of files) manifest.files[file] = await digestOf(join(draft, file));
    addFile(join(draft, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
    whenFree(folder, () => renameSync(draft, folder));
    const bytes = files.reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);
    return { folder, files: files.length, bytes, hasVault: VAULT.some((file) => files.includes(file)) };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

function checkDestination({ dataDir, configDir }: Home, folder: string): void {
  if ([dataDir, configDir].some((own) => (folder + sep).startsWith(own + sep)))
    throw new CarryonError(
      'usage',
      `${folder} is among the files that are to be backed up.`,
      'Name a folder elsewhere.',
    );
  if (existsSync(folder) && !(statSync(folder).isDirectory() && readdirSync(folder).length === 0))
    throw new CarryonError('path-taken', `${folder} already exists.`, 'Name a new folder, or an empty one.');
}

async function copyStore(stores: StoreFiles, path: string, target: string): Promise<void> {
  await stores.copy(path, target);
  const [problem] = await stores.check(target);
  if (problem)
    throw new CarryonError(
      'store-damaged',
      `The store at ${path} is damaged: ${problem}`,
      'Run `carryon doctor --fix` first.',
    );
}
