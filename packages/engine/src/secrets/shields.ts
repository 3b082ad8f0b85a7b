import { isAbsolute, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { learnFromEnvironment } from '@carryon/shield';
import type { KeptSecret } from '@carryon/shield/screen';
import { openVault, type Vault } from '@carryon/shield/vault';
import { fileNameFor, stampOf } from '../system/files.ts';
import type { Home } from '../system/home.ts';
import { HarmlessValues } from './harmless.ts';
import { ProjectShield, projectIds, type Where } from './project-shield.ts';
import { SecretFiles } from './secret-files.ts';
import { readSetup, type ShieldSetup } from './settings.ts';

interface Worktree {
  files: SecretFiles;
  harmless: HarmlessValues;
  /** The vault's entries when they were last looked through for harmless values. */
  reviewed?: readonly KeptSecret[];
  /** Its folders are to be searched for new secret files at its next use. */
  isDue?: boolean;
  stamps?: string;
  shield?: ProjectShield;
}

/** Makes each worktree's shield, and makes it again when its settings or secret files change. */
export class Shields {
  readonly #worktrees = new Map<string, Worktree>();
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
    const known: Worktree = this.#worktrees.get(id) ?? {
      files: new SecretFiles(root),
      harmless: new HarmlessValues(root, join(this.home.dataDir, 'harmless', fileNameFor(place.project))),
    };
    this.#worktrees.set(id, known);

    const hasNewValues = known.files.refresh(thorough || known.isDue === true);
    known.isDue = false;
    const { shield } = known;
    const isCurrent = shield && !hasNewValues && known.stamps === stampsOf(shield.setup, known);
    // Calls that overlap this one must not be given the shield that is being replaced.
    if (!isCurrent) known.shield = undefined;
    else if (!(await this.#reviewKept(known, shield.keeper.list()))) return shield;

    const setup = await readSetup(this.home, root, projectIds(place));
    const { vault } = this;
    const contents = known.files.contents(setup.isIgnored);
    this.#fromEnvironment ??= learnFromEnvironment(this.env);
    contents.learned.knownValues.push(...this.#fromEnvironment);
    const kept = vault instanceof Error ? [] : projectIds(place).flatMap((project) => vault.list(project));
    await known.harmless.review([...kept, ...contents.learned.knownValues.map((value) => ({ value }))]);
    known.harmless.share(kept);

    // What is known only from a file that the user has exempted since is no secret either.
    const own = new Set([...contents.learned.knownValues, ...contents.learned.knownSettings.map(({ value }) => value)]);
    const exempt = kept.filter(
      ({ name, source, value }) => name && source && setup.isIgnored(resolve(root, source)) && !own.has(value),
    );
    const knowledge = {
      ...contents,
      harmless: new Set(known.harmless.values),
      exempt: exempt.map(({ value }) => value),
    };
    const next = new ProjectShield(place, setup, knowledge, vault);
    // The files may have changed again while this waited, and then the next call makes another.
    if (isDeepStrictEqual(known.files.contents(setup.isIgnored).texts, contents.texts))
      Object.assign(known, { shield: next, stamps: stampsOf(setup, known) });
    return next;
  }

  /** @internal Makes the next {@link of} for each worktree a thorough one. */
  searchAgain(): void {
    for (const known of this.#worktrees.values()) known.isDue = true;
  }

  async #reviewKept(known: Worktree, kept: readonly KeptSecret[]): Promise<boolean> {
    if (known.reviewed === kept) return false;
    known.reviewed = kept;
    return known.harmless.review(kept);
  }
}

const stampsOf = ({ inputs }: ShieldSetup, { harmless }: Worktree) =>
  [...inputs, harmless.sharedFile].map(stampOf).join();
