import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A folder for each release, with the files that it wrote. Every later release must open them. */
export const RELEASES = fileURLToPath(new URL('releases', import.meta.url));

/** Makes the repository that those files are about. Its one commit, and so its project's id, is always the same. */
export function initShop(folder: string, env: Record<string, string>): void {
  const date = '2026-01-01T00:00:00Z';
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], {
      cwd: folder,
      env: { ...env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
    });
  writeFileSync(join(folder, 'feeder.ts'), 'export const portions = 1;\n');
  git('init', '--initial-branch=main');
  git('add', 'feeder.ts');
  git('commit', '-m', 'Start');
}
