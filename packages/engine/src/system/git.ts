import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/**
 * What a git command that only reads prints, or undefined if it fails: no git, no repository, no such ref. It takes
 * no optional lock, which could make the user's own commit fail.
 */
export async function readGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)('git', ['--no-optional-locks', ...args], {
      cwd,
      windowsHide: true,
      maxBuffer: 1 << 28,
    });
    return stdout.replace(/\n$/, '');
  } catch {
    return undefined;
  }
}
