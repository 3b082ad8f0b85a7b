import { isAbsolute, join } from 'node:path';
import { learnFromEnvironment } from '@carryon/shield';
import { openVault, type Vault } from '@carryon/shield/vault';
import { stampOf } from '../system/files.ts';
import type { Home } from '../system/home.ts';
import { ProjectShield, projectIds, type Where } from './project-shield.ts';
import { SecretFiles } from './secret-files.ts';
import { readSetup, type ShieldSetup } from './settings.ts';

/** Makes each worktree's shield, and makes it again when its settings or secret files change. */
export class Shields {
  readonly #worktrees = new Map<string, { files: SecretFiles; stamps?: string; shield?: ProjectShield }>();
  #vault: Vault | Error | undefined;
  #fromEnvironment: string[] | undefined;

  constructor(
    readonly home: Home,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** @internal The vault, or why it cannot be opened. */
  get vault(): Vault | Error {
    try {
      this.#vault ??= openVault(join(this.home.dataDir, 'vault'));
    } catch (error) {
      this.#vault = error instanceof Error ? error : new Error(String(error));
    }
    return this.#vault;
  }

  /** @internal It costs a few `stat` calls, unless `thorough`, which searches the worktree for new secret files. */
  async of(place: Where, { thorough = false } = {}): Promise<ProjectShield> {
    const id = `${place.project} ${place.worktree}`;
    // A transcript may name no folder, or one on another kind of machine.
    const root = isAbsolute(place.worktree) ? place.worktree : join(this.home.dataDir, 'nowhere');
    const known = this.#worktrees.get(id) ?? { files: new SecretFiles(root) };
    this.#worktrees.set(id, known);

    const hasNewValues = known.files.refresh(thorough);
    const stampsOf = ({ inputs }: ShieldSetup) => inputs.map(stampOf).join();
    if (known.shield && !hasNewValues && known.stamps === stampsOf(known.shield.setup)) return known.shield;
    // Calls that overlap this one must not be given the shield that is being replaced.
    known.shield = undefined;
    const setup = await readSetup(this.home, root, projectIds(place));
    this.#fromEnvironment ??= learnFromEnvironment(this.env);
    known.stamps = stampsOf(setup);
    const learned = known.files.learned(setup.isIgnored);
    learned.knownValues.push(...this.#fromEnvironment);
    known.shield = new ProjectShield(place, setup, learned, this.vault);
    return known.shield;
  }
}
