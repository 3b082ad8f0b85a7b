import type { Services } from '@carryon/engine';
import { workedSessions } from '@carryon/memory/internal';
import { currentSession } from './harnesses.ts';

/** The session that a command is run from, or else the latest that a person drove in this worktree. */
export async function sessionAtHand({ archive, places }: Services): Promise<string | undefined> {
  const current = await currentSession();
  if (current !== undefined) return current;
  const { worktree } = await places.of(process.cwd());
  return (await workedSessions(archive.store, { worktree, limit: 50 })).find(({ headless }) => !headless)?.id;
}
