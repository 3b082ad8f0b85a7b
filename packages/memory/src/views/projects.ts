import type { Session } from '@carryon/core';

/** Sessions come the latest first, so a project is named by the folder that it was last worked on in. */
export function projectTotals(all: Session[]) {
  const projects = new Map<
    string,
    Pick<Session, 'project' | 'worktree' | 'prompts' | 'events' | 'startedAt' | 'updatedAt'> & { sessions: number }
  >();
  for (const { project, worktree, prompts, events, startedAt, updatedAt } of all) {
    const sum = projects.get(project) ?? {
      project,
      worktree,
      sessions: 0,
      prompts: 0,
      events: 0,
      startedAt,
      updatedAt,
    };
    sum.sessions++;
    sum.prompts += prompts;
    sum.events += events;
    if (startedAt < sum.startedAt) sum.startedAt = startedAt;
    projects.set(project, sum);
  }
  return [...projects.values()];
}

/** What people call a project: its folder's name. The path may come from another kind of system. */
export function projectName(worktree: string): string {
  return worktree.split(/[\\/]/).findLast(Boolean) ?? worktree;
}
