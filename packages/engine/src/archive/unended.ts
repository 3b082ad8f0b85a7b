import type { Run } from '@carryon/core';
import type { Services } from '../services/services.ts';
import { unlessReadOnly } from '../system/sandbox.ts';

const RUNS_CONSIDERED = 50;

/**
 * Reads what sessions with no recorded end have written since their last turn ended. A turn that is under way, has
 * failed or was cut off is otherwise missing until the next session starts in its folder.
 */
export async function catchUpUnended(services: Services, worktree?: string, only?: (run: Run) => boolean) {
  for (const run of await services.archive.store.runs({ worktree, limit: RUNS_CONSIDERED }))
    if (!run.end && (only?.(run) ?? true))
      await (await import('./ingest.ts')).catchUp(services, run).catch(unlessReadOnly);
}
