import { existsSync, lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { CarryonError } from '@carryon/core';
import { replaceFile } from '@carryon/memory/internal';
import { readSmallFile, readText } from '../../system/files.ts';
import { readGit } from '../../system/git.ts';
import { exclude } from './repository.ts';
import { FOLDER, specForAgent } from './spec.ts';
import { readme } from './wording.ts';

const STARTING_TEXTS = { 'TASKS.md': '# Tasks\n', 'QUESTIONS.md': '# Questions\n', 'IMPROVE.md': '# Improvements\n' };
type Name = keyof typeof STARTING_TEXTS | 'DONE.md' | 'HALTED.md' | 'README.md' | 'SPEC.md';

/** The files that a run's agent and its user share, in the worktree. */
export class RunFolder {
  readonly path: string;

  constructor(private readonly worktree: string) {
    this.path = join(worktree, FOLDER);
  }

  /** Makes it ready for work. For a new run, all that an earlier one left is set aside; otherwise only its ending. */
  async prepare(spec: string, isNew: boolean): Promise<void> {
    const found = lstatSync(this.path, { throwIfNoEntry: false });
    if ((found && !found.isDirectory()) || (await readGit(this.worktree, 'ls-files', '--', FOLDER))) {
      throw new CarryonError(
        'autopilot-folder',
        `${this.path} is tracked by git, or is not a folder.`,
        'Move it away.',
      );
    }
    await exclude(this.worktree, `/${FOLDER}/`);
    mkdirSync(this.path, { recursive: true });
    this.setAside(isNew ? readdirSync(this.path).filter((name) => name !== 'earlier') : ['DONE.md', 'HALTED.md']);
    this.write('README.md', readme(spec));
    if (specForAgent(spec, this.worktree) !== spec) this.write('SPEC.md', readText(spec));
    for (const [name, text] of Object.entries(STARTING_TEXTS))
      if (!this.has(name as Name)) this.write(name as Name, text);
  }

  /** Whether a run was begun here, and has left no report. */
  isOpen(): boolean {
    return this.has('README.md') && !this.has('DONE.md') && !this.has('HALTED.md');
  }

  has(name: Name): boolean {
    return existsSync(join(this.path, name));
  }

  read(name: Name): string {
    return readSmallFile(join(this.path, name)) ?? '';
  }

  write(name: Name, text: string): void {
    mkdirSync(this.path, { recursive: true });
    replaceFile(join(this.path, name), text);
  }

  /** Moves files to `earlier/`, so that nothing is lost. */
  setAside(names: string[]): void {
    const target = join(this.path, 'earlier', new Date().toISOString().replaceAll(':', ''));
    for (const name of names.filter((each) => existsSync(join(this.path, each)))) {
      mkdirSync(target, { recursive: true });
      renameSync(join(this.path, name), join(target, name));
    }
  }
}
