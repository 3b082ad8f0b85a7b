import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Checkouts } from '@carryon/memory';
import { readSmallFile } from '../../system/files.ts';
import { readGit } from '../../system/git.ts';

/** The worktrees on this machine. Make one for each search, as it remembers what git has said. */
export function localCheckouts(): Checkouts {
  const logs = new Map<string, Promise<string | undefined>>();
  return {
    read(worktree, path) {
      if (!isAbsolute(worktree) || !existsSync(worktree)) return undefined;
      return existsSync(path) ? readSmallFile(path) : null;
    },
    async commitTimes(worktree, path, since) {
      // With no date to stop at, git reads the whole history for a file that has had one commit or none.
      const args = ['--literal-pathspecs', 'log', '-2', '--format=%at', `--since=${since.toISOString()}`, '--', path];
      const log = logs.get(args.join()) ?? readGit(worktree, ...args);
      logs.set(args.join(), log);
      return ((await log) ?? '').split('\n').flatMap((seconds) => Number(seconds) * 1000 || []);
    },
  };
}
