import { execFile } from 'node:child_process';
import { CarryonError, describeError, oneLine } from '@carryon/core';
import { programToStart } from './programs.ts';

export interface GitOptions {
  input?: string | Uint8Array;
  /** Added to this process's own. */
  env?: Record<string, string>;
}

const MOST_OUTPUT = 1 << 28;

/** git sets these for its hooks. Inherited, they would put every folder that we ask about in that one repository. */
const UNSET = Object.fromEntries(
  ['DIR', 'COMMON_DIR', 'WORK_TREE', 'INDEX_FILE', 'OBJECT_DIRECTORY', 'PREFIX'].map((name) => [
    `GIT_${name}`,
    undefined,
  ]),
);
/** The user's settings that would add to output that we parse. */
const PLAIN = ['-c', 'color.ui=false', '-c', 'log.showSignature=false'];

/** What a git command prints, or a `git-failed` error. It takes no optional lock, which could fail the user's commit. */
export function runGit(cwd: string, args: string[], { input, env }: GitOptions = {}): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...process.env, ...UNSET, ...env }, maxBuffer: MOST_OUTPUT, windowsHide: true };
    const { stdin } = execFile(
      programToStart('git'),
      ['--no-optional-locks', ...PLAIN, ...args],
      { ...options, encoding: 'buffer' },
      (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        const message = `git failed: ${oneLine(stderr.toString() || describeError(error), 400)}`;
        reject(new CarryonError('git-failed', message, 'Check that `git status` works there.', { cause: error }));
      },
    );
    // If git stops reading, its exit status says why.
    stdin?.on('error', () => {}).end(input);
  });
}

/** What a git command that only reads prints, or undefined if it fails: no git, no repository, no such ref. */
export function readGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  return runGit(cwd, args).then(
    (output) => output.toString().replace(/\n$/, ''),
    () => undefined,
  );
}

/** Input for a command with `-z --stdin`, where a path is never taken for an option or a pattern. */
export function nulJoined(records: string[]): string {
  return records.map((record) => `${record}\0`).join('');
}

/** The records that a command with `-z` printed. */
export function nulSplit(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}
