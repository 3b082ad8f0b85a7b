import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Place, Worktree } from '@carryon/core';
import type { Mask } from '@carryon/memory';
import {
  createShield,
  type Learned,
  type MaskedFile,
  type Restored,
  restore,
  type Shield,
  type ShieldSettings,
} from '@carryon/shield';
import {
  type Files,
  type Keeper,
  type KeptSecret,
  memoryKeeper,
  Screen,
  type ScreenPolicy,
  type ToolCall,
} from '@carryon/shield/screen';
import type { Vault } from '@carryon/shield/vault';
import { readSmallFile } from '../system/files.ts';
import { folderProject } from '../system/locate.ts';
import { vaultKeeper } from './keeper.ts';
import { seal, unseal } from './seal.ts';
import type { SecretContents } from './secret-files.ts';
import type { ShieldSetup } from './settings.ts';

const LARGEST_FILE_EDITED = 16 << 20;

export type Where = Place & Pick<Worktree, 'origin'>;

/** What has been found out about a worktree's secrets. */
export interface Knowledge extends SecretContents {
  /** Values that were taken for secrets, and are none. */
  harmless: ReadonlySet<string>;
  /** Values from files that the user has exempted. */
  exempt: readonly string[];
}

/** The shield as it stands in one worktree: the user's settings, the project's secrets, and its part of the vault. */
export class ProjectShield {
  /** The ids that this project has had, its present one first. */
  readonly projects: [string, ...string[]];
  readonly keeper: Keeper;
  readonly policy: ScreenPolicy;
  readonly screen: Screen;
  /** What the user should be told: a lost key, a broken rule pack. The shield works on, as strictly as it can. */
  readonly problems: unknown[];
  #hasKeptFileSecrets = false;

  constructor(
    readonly place: Where,
    readonly setup: ShieldSetup,
    private readonly knowledge: Knowledge,
    private readonly vault: Vault | Error,
    keeper?: Keeper,
  ) {
    const usable = vault instanceof Error ? undefined : vault;
    this.projects = projectIds(place);
    this.problems = [...setup.problems, ...(usable ? [] : [vault]), ...knowledge.unread];
    this.keeper =
      keeper ?? (usable ? vaultKeeper(usable, this.projects, (error) => this.problems.push(error)) : memoryKeeper());
    const { learned, harmless, exempt } = knowledge;
    this.policy = {
      ...setup.policy,
      ...learned,
      key: usable?.shieldKey(place.project),
      knownValues: learned.knownValues.filter((value) => !harmless.has(value)),
      allow: [...(setup.policy.allow ?? []), ...harmless, ...exempt],
    };
    this.screen = new Screen(this.policy, this.keeper, filesIn(place.worktree, setup));
  }

  /** The masking step for the archive. */
  mask(source = 'transcript'): Mask {
    const masker = this.screen.masker.sync();
    return (value) => masker.mask(value, source).value;
  }

  /** Every value that is masked wherever it appears, and every setting that is masked after its name. */
  known(): Learned {
    const masker = this.screen.masker.sync();
    return { knownValues: masker.knownValues(), knownSettings: masker.knownSettings() };
  }

  /** A recorded call, with what it writes to a secret file masked. It is the same object if nothing is. */
  maskCall<Call extends ToolCall>(call: Call): Call {
    return this.screen.forRecorded().call(call);
  }

  /** A recorded result, masked as a live one is. */
  maskResult<T>(call: ToolCall, value: T): T {
    return this.screen.forRecorded().result(call, value);
  }

  /** The same shield, but what it finds is kept in memory alone. */
  withoutKeeping(): ProjectShield {
    return new ProjectShield(this.place, this.setup, this.knowledge, this.vault, memoryKeeper(this.keeper.list()));
  }

  /** What was once taken for a secret and is none, such as a path or a commit's hash. It is no longer masked. */
  harmless(): KeptSecret[] {
    return this.keeper.list().filter(({ value }) => this.knowledge.harmless.has(value));
  }

  /** Puts the values of the secret files into the vault, so that they stay masked once a file has changed. */
  keepFileSecrets(): void {
    if (this.#hasKeptFileSecrets) return;
    this.#hasKeptFileSecrets = true;
    for (const [path, text] of this.knowledge.texts) this.screen.masker.learnFile(path, text);
  }

  maskFile(path: string, content: string): MaskedFile {
    return this.screen.masker.sync().maskFile(path, content);
  }

  /** A shield that knows all that this one does and keeps nothing, for reports. */
  inspector(settings: ShieldSettings = {}): Shield {
    return createShield({ ...this.policy, ...this.known(), ...settings });
  }

  /** Only this project's placeholders resolve. */
  restore(text: string): Restored {
    return restore(text, (placeholder) => this.keeper.get(placeholder));
  }

  /** Encrypts data that the shield cannot see into, for this user alone. Undefined without the vault's key. */
  seal(data: Uint8Array): string | undefined {
    const key = this.#sealingKey();
    return key && seal(key, data);
  }

  unseal(sealed: string): Buffer | undefined {
    const key = this.#sealingKey();
    return key && unseal(key, sealed);
  }

  #sealingKey(): Buffer | undefined {
    // No project has this id, so the key is never one that an adapter is given.
    return this.vault instanceof Error ? undefined : Buffer.from(this.vault.shieldKey('sealed data'), 'hex');
  }
}

/** A project is named by its folder before its first commit, and by its origin while it is a shallow clone. */
export function projectIds({ project, origin, worktree }: Where): [string, ...string[]] {
  return [project, ...new Set([origin ?? project, folderProject(worktree)].filter((id) => id !== project))];
}

function filesIn(worktree: string, { isIgnored }: ShieldSetup): Files {
  const absolute = (path: string) => resolve(worktree, path.replace(/^(?:~|\$HOME)(?=\/)/, homedir));
  const target = (path: string) => (existsSync(absolute(path)) ? realpathSync.native(absolute(path)) : path);
  const read = (path: string) => readSmallFile(absolute(path), LARGEST_FILE_EDITED);
  return {
    // By its target, so that a link from an ignored folder does not expose a file elsewhere.
    isIgnored: (path) => isIgnored(absolute(target(path))),
    target,
    read,
    holds: (path, text) => read(path)?.includes(text) ?? false,
  };
}
