import type { ActivePlan, Place } from '@carryon/core';
import { currentPlan, numberedStep, progressOf } from '@carryon/memory/internal/knowledge';
import type { Services } from '../services/services.ts';
import { openLibrary } from './library.ts';

/** The plan that this worktree is at work on, as a baton tells of it. */
export async function activePlan(services: Services, place: Place): Promise<ActivePlan | undefined> {
  const plan = currentPlan(await openLibrary(services, place));
  if (!plan) return undefined;
  const { id, title, steps, notes } = plan;
  const open = [
    ...steps.filter(({ state }) => state === 'active'),
    ...steps.filter(({ state }) => state === 'pending'),
  ];
  return {
    id,
    title,
    progress: progressOf(plan),
    steps: open.map(numberedStep),
    note: notes.at(-1)?.text,
  };
}
