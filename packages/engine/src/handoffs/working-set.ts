import type { Session } from '@carryon/core';
import { WORKING_SET_SIZE, workingSet } from '@carryon/core/internal';
import type { Services } from '../services/services.ts';
import { usedFiles } from '../snapshot/touched.ts';
import { isUnchanged } from '../working-set/describe.ts';
import { languageOf } from '../working-set/languages.ts';
import { draftHandoff } from './handoffs.ts';

export interface WorkingSetTotals {
  files: number;
  edited: number;
  /** Since the session's last handoff. */
  changed: number;
  symbols: number;
  /** How many files each has. */
  languages: Record<string, number>;
}

/** Statistics of the files that a session used most recently. Symbols and changes are those known at its last handoff. */
export async function workingSetTotals(services: Services, session: Session): Promise<WorkingSetTotals> {
  const handoff = await draftHandoff(services, session);
  const used = usedFiles(handoff, session.worktree).slice(0, WORKING_SET_SIZE);
  const described = workingSet(handoff.snapshot);
  const languages: Record<string, number> = {};
  for (const { path } of used) {
    const name = languageOf(path)?.name ?? 'other';
    languages[name] = (languages[name] ?? 0) + 1;
  }
  return {
    files: used.length,
    edited: used.filter(({ isEdited }) => isEdited).length,
    changed: described.filter((file) => !isUnchanged(session.worktree, file)).length,
    symbols: described.reduce((sum, { symbols = [] }) => sum + symbols.length, 0),
    languages,
  };
}
