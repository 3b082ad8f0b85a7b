import { createHash } from 'node:crypto';
import {
  createReadStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { CarryonError } from '@carryon/core';
import { whenFree } from '@carryon/core/internal';
import * as z from 'zod';

/** A backup is laid out as a `CARRYON_HOME` is. Caches, and the state of running sessions, are left out. */
export const SETTINGS = ['config.json', 'allowances.json', 'shieldignore', 'rules'];
export const RECORDS = ['knowledge', 'projects', 'teams.json', 'autonote.jsonl', 'imports', 'ledger'];
export const VAULT = ['vault/key', 'vault/secrets.log'];

export const MANIFEST = 'backup.json';
export const VERSION = 1;

const Manifest = z.object({
  version: z.number(),
  createdAt: z.string(),
  /** The SHA-256 of each file, by its path. */
  files: z.record(z.string(), z.string()),
});
export type Manifest = z.infer<typeof Manifest>;

/** The files at or under `names` in `root`, with forward slashes. */
export function filesIn(root: string, names: string[]): string[] {
  const statOf = (file: string) => statSync(join(root, file), { throwIfNoEntry: false });
  const inside = (name: string) =>
    readdirSync(join(root, name), { recursive: true, encoding: 'utf8' }).map(
      (file) => `${name}/${file.replaceAll(sep, '/')}`,
    );
  return names
    .flatMap((name) => (statOf(name)?.isDirectory() ? inside(name) : name))
    .filter((file) => statOf(file)?.isFile())
    .sort();
}

export const storesIn = (root: string) => filesIn(root, ['store.db', 'spool']).filter((file) => file.endsWith('.db'));

export const everythingIn = (root: string) => [
  ...storesIn(root),
  ...filesIn(root, [...SETTINGS, ...RECORDS, ...VAULT]),
];

export async function digestOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

/** The manifest of the backup in `folder`, once every file in it has been found unchanged. */
export async function verifyBackup(folder: string): Promise<Manifest> {
  const invalid = (message: string) =>
    new CarryonError('backup-invalid', message, 'Give a folder that `carryon backup` wrote. Nothing was changed.');
  const path = join(folder, MANIFEST);
  if (!existsSync(path)) throw invalid(`${folder} is not a backup: it has no ${MANIFEST}.`);
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch {
    throw invalid(`${path} is not JSON.`);
  }
  const version = Manifest.pick({ version: true }).safeParse(json).data?.version ?? VERSION;
  if (version > VERSION) {
    const message = `The backup has format ${version}, and this carryon reads up to ${VERSION}.`;
    throw new CarryonError('backup-too-new', message, 'Upgrade carryon.');
  }
  const manifest = Manifest.safeParse(json).data;
  if (!manifest) throw invalid(`${path} does not describe a backup.`);

  // A path in the manifest is never followed unless it is one that a backup can have.
  const present = new Set(everythingIn(folder));
  for (const [file, digest] of Object.entries(manifest.files)) {
    if (!present.has(file)) throw invalid(`The backup lacks ${file}.`);
    if ((await digestOf(join(folder, file))) !== digest)
      throw invalid(`${file} has changed since the backup was made.`);
  }
  return manifest;
}

/** Writes a private file, whole or not at all. False if there is one already. */
export function addFile(path: string, content: string | Buffer): boolean {
  if (existsSync(path)) return false;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.partial`, content, { mode: 0o600, flush: true });
  whenFree(path, () => renameSync(`${path}.partial`, path));
  return true;
}
