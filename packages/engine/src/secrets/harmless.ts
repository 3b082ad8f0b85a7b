import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import { classifyPath, isConfidentValue, scan } from '@carryon/shield';
import type { KeptSecret } from '@carryon/shield/screen';
import type { VaultEntry } from '@carryon/shield/vault';
import { readSmallFile } from '../system/files.ts';
import { readGit, runGit } from '../system/git.ts';

/** Anything shorter is masked only in its own file or after its name, where it does no harm. */
const SHORTEST = 12;
/** A partial clone would ask its remote for an object that it lacks, and so send the value there. */
const OFFLINE = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };

type Candidate = Pick<KeptSecret, 'value'> & Partial<VaultEntry>;

/**
 * The values that were taken for secrets in a worktree and are none: paths, parts of its own path, and the hashes of
 * its git objects. Only the disk can tell most of them, and the vault may hold some from the first release.
 */
export class HarmlessValues {
  readonly values = new Set<string>();
  readonly #reviewed = new Set<string>();

  constructor(
    private readonly root: string,
    /** Lists the placeholders of those that any of the project's worktrees has found. */
    readonly sharedFile: string,
  ) {}

  /** Worktrees share an archive, and one that has been deleted would otherwise mask there what another put back. */
  share(kept: readonly KeptSecret[]): void {
    const shared = new Set(readSmallFile(this.sharedFile)?.split('\n'));
    for (const { placeholder, value } of kept) if (shared.has(placeholder)) this.values.add(value);
    const news = kept.filter(({ placeholder, value }) => this.values.has(value) && !shared.has(placeholder));
    if (news.length === 0) return;
    try {
      mkdirSync(dirname(this.sharedFile), { recursive: true, mode: 0o700 });
      appendFileSync(this.sharedFile, news.map(({ placeholder }) => `${placeholder}\n`).join(''), { mode: 0o600 });
    } catch {
      // The shield must work on a full disk, and the next process finds them again.
    }
  }

  /** Says whether any of them is newly found harmless. Each value is looked at once. */
  async review(candidates: readonly Candidate[]): Promise<boolean> {
    const fresh = candidates.filter(({ value }) => value.length >= SHORTEST && !this.#reviewed.has(value));
    for (const { value } of fresh) this.#reviewed.add(value);
    const found = [
      ...fresh.filter((each) => this.#isPath(each)).map(({ value }) => value),
      ...(await this.#gitObjects(fresh.filter(mayBeHash).map(({ value }) => value))),
      ...(await this.#names(fresh.filter(isStrayOutput).map(({ value }) => value))),
    ];
    for (const value of found) this.values.add(value);
    return found.length > 0;
  }

  #isPath(candidate: Candidate): boolean {
    const { value, name } = candidate;
    if (this.root.includes(value)) return true;
    if (isAbsolute(value))
      return existsSync(value) || (!name && /^\/[^/]+\/[^/]+\//.test(value) && !isConfidentValue(value));
    return isStrayOutput(candidate) && existsSync(resolve(this.root, value));
  }

  /** Branches and tags, and the strings of the manifest that is often printed with `.npmrc`. */
  async #names(values: string[]): Promise<string[]> {
    if (values.length === 0) return [];
    const refs = new Set((await readGit(this.root, 'for-each-ref', '--format=%(refname:short)'))?.split('\n'));
    const manifest = readSmallFile(resolve(this.root, 'package.json')) ?? '';
    const isClean = scan(manifest).length === 0;
    return values.filter((value) => refs.has(value) || (isClean && manifest.includes(`"${value}"`)));
  }

  async #gitObjects(hashes: string[]): Promise<string[]> {
    if (hashes.length === 0) return [];
    const asked = runGit(this.root, ['cat-file', '--batch-check'], { input: `${hashes.join('\n')}\n`, env: OFFLINE });
    const answers = String(await asked.catch(() => '')).split('\n');
    return hashes.filter((_, index) => / (?:commit|tree|blob|tag) /.test(answers[index] ?? ''));
  }
}

/** The first release took all of a command's output for a secret file's, if it showed one. */
const isStrayOutput = ({ ruleId, name, source = '' }: Candidate) =>
  name === undefined && (ruleId === 'secret-file' || (ruleId === 'known-value' && classifyPath(source) !== undefined));

function mayBeHash(candidate: Candidate): boolean {
  const { value } = candidate;
  return /^[\da-f]+$/.test(value) && (value.length === 40 || value.length === 64 || isStrayOutput(candidate));
}
