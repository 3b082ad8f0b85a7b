import { join } from 'node:path';
import { type KeptSecret, toKeep } from '../kept-secret.ts';
import { memoize } from '../memo.ts';
import { deriveKey, unlock } from './key.ts';
import { EncryptedLog } from './log.ts';

export { VaultError, type VaultErrorCode } from './error.ts';

export interface VaultEntry extends KeptSecret {
  /** The file or tool that it first came from. */
  readonly source?: string;
  /** Milliseconds since the epoch. */
  readonly firstSeen: number;
}

/** Every method sees what other processes have added. */
export interface Vault {
  /** The `key` setting for a project's shield. It differs between projects, and cannot decrypt the vault. */
  shieldKey(project: string): string;
  /** Stores secrets durably, and returns those that were new, or of which more is known now.
   * Placeholders made without a key are passed over. */
  add(project: string, secrets: readonly KeptSecret[], source?: string): VaultEntry[];
  /** A placeholder that two values share, by a collision of their hashes, resolves to neither. */
  get(project: string, placeholder: string): VaultEntry | undefined;
  /** A project's entries, oldest first. The same array is returned until there is a new one. */
  list(project: string): readonly VaultEntry[];
  projects(): string[];
}

export interface VaultOptions {
  /** Where the key is kept, if not as `key` in the vault's folder. */
  readonly keyPath?: string;
  readonly now?: () => number;
}

interface Batch {
  readonly project: string;
  readonly entries: readonly VaultEntry[];
}

interface Project {
  readonly byPlaceholder: Map<string, VaultEntry[]>;
  listed?: readonly VaultEntry[] | undefined;
}

/**
 * Opens the vault in a folder, creating it and its key on first use.
 * @throws {VaultError} when the key is lost or wrong, or the format is unknown
 */
export function openVault(directory: string, options: VaultOptions = {}): Vault {
  const { keyPath = join(directory, 'key'), now = Date.now } = options;
  const logPath = join(directory, 'secrets.log');
  const master = unlock(keyPath, logPath);
  const log = new EncryptedLog(logPath, deriveKey(master, 'records'));
  const projects = new Map<string, Project>();
  const tagOf = memoize((project) => deriveKey(master, `tag ${project}`).toString('hex', 0, 6));

  /** Decrypts only the records that one project needs, or with none given, all. */
  function catchUp(id?: string): void {
    for (const record of log.readNew(id === undefined ? undefined : tagOf(id))) {
      const batch = JSON.parse(record) as Batch;
      const project: Project = projects.get(batch.project) ?? { byPlaceholder: new Map() };
      projects.set(batch.project, project);
      for (const entry of batch.entries) {
        const held = heldIn(project, entry);
        const kept = toKeep(entry, held);
        if (!kept) continue;
        const rivals = project.byPlaceholder.get(entry.placeholder)?.filter((other) => other !== held) ?? [];
        project.byPlaceholder.set(entry.placeholder, [...rivals, { ...(held ?? entry), ...kept }]);
        project.listed = undefined;
      }
    }
  }

  function current(id: string): Project | undefined {
    catchUp(id);
    return projects.get(id);
  }

  return {
    shieldKey: (project) => deriveKey(master, `placeholders ${project}`).toString('hex'),

    add(project, secrets, source) {
      if (secrets.length === 0) return [];
      const stored = current(project);
      const fresh = new Map<string, VaultEntry>();
      for (const secret of secrets) {
        const id = secret.placeholder + secret.value;
        const kept = toKeep(secret, fresh.get(id) ?? heldIn(stored, secret));
        if (kept) fresh.set(id, { ...kept, ...(source !== undefined && { source }), firstSeen: now() });
      }
      const entries = [...fresh.values()];
      if (entries.length > 0) log.append(JSON.stringify({ project, entries } satisfies Batch), tagOf(project));
      return entries;
    },

    get(project, placeholder) {
      const entries = current(project)?.byPlaceholder.get(placeholder);
      return entries?.length === 1 ? entries[0] : undefined;
    },

    list(id) {
      const project = current(id);
      if (!project) return NONE;
      project.listed ??= [...project.byPlaceholder.values()].flat();
      return project.listed;
    },

    projects() {
      catchUp();
      return [...projects.keys()];
    },
  };
}

const NONE: readonly VaultEntry[] = [];

function heldIn(project: Project | undefined, { placeholder, value }: KeptSecret): VaultEntry | undefined {
  return project?.byPlaceholder.get(placeholder)?.find((entry) => entry.value === value);
}
