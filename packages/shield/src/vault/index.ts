import { join } from 'node:path';
import { deriveKey, unlock } from './key.ts';
import { EncryptedLog } from './log.ts';

export { VaultError, type VaultErrorCode } from './error.ts';

export interface VaultEntry {
  readonly placeholder: string;
  readonly value: string;
  readonly ruleId: string;
  /** The file or tool that it first came from. */
  readonly source?: string;
  /** Milliseconds since the epoch. */
  readonly firstSeen: number;
}

/** Every method sees what other processes have added. */
export interface Vault {
  /** The `key` setting for a project's shield. It differs between projects, and cannot decrypt the vault. */
  shieldKey(project: string): string;
  /** Stores secrets durably, and returns those that were new. Placeholders made without a key are passed over. */
  add(
    project: string,
    secrets: readonly Pick<VaultEntry, 'placeholder' | 'value' | 'ruleId'>[],
    source?: string,
  ): VaultEntry[];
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

  function current(): Map<string, Project> {
    for (const record of log.readNew()) {
      const batch = JSON.parse(record) as Batch;
      const project: Project = projects.get(batch.project) ?? { byPlaceholder: new Map() };
      projects.set(batch.project, project);
      for (const entry of batch.entries) {
        if (holds(project, entry)) continue;
        project.byPlaceholder.set(entry.placeholder, [...(project.byPlaceholder.get(entry.placeholder) ?? []), entry]);
        project.listed = undefined;
      }
    }
    return projects;
  }

  return {
    shieldKey: (project) => deriveKey(master, `placeholders ${project}`).toString('hex'),

    add(project, secrets, source) {
      if (secrets.length === 0) return [];
      const stored = current().get(project);
      const fresh = new Map<string, VaultEntry>();
      for (const { placeholder, value, ruleId } of secrets) {
        const entry = { placeholder, value, ruleId, ...(source !== undefined && { source }), firstSeen: now() };
        const isNew = !holds(stored, entry) && !fresh.has(placeholder + value);
        if (isNew && !placeholder.endsWith('_MASKED}}')) fresh.set(placeholder + value, entry);
      }
      const entries = [...fresh.values()];
      if (entries.length > 0) log.append(JSON.stringify({ project, entries } satisfies Batch));
      return entries;
    },

    get(project, placeholder) {
      const entries = current().get(project)?.byPlaceholder.get(placeholder);
      return entries?.length === 1 ? entries[0] : undefined;
    },

    list(id) {
      const project = current().get(id);
      if (!project) return NONE;
      project.listed ??= [...project.byPlaceholder.values()].flat();
      return project.listed;
    },

    projects: () => [...current().keys()],
  };
}

const NONE: readonly VaultEntry[] = [];

function holds(project: Project | undefined, { placeholder, value }: VaultEntry): boolean {
  return project?.byPlaceholder.get(placeholder)?.some((entry) => entry.value === value) ?? false;
}
