/** What the code inside omp and the code outside it have to agree on. */
import type { ModelCall } from '@carryon/core';

/** The `customType` of our messages and entries. */
export const OURS = 'carryon';

/**
 * `/clear` keeps omp's file and id, and only writes a boundary entry. What follows is other work with a handoff of
 * its own, so it counts as a session, named after that entry.
 */
export function sessionId(ompId: string, boundaryId?: string): string {
  return boundaryId ? `${boundaryId}.${ompId}` : ompId;
}

/** The command that asks a model, and the files in omp's working folder that it reads and writes. */
export const ASKING = { command: 'carryon-ask', question: 'question.json', answer: 'answer.json' };
export type Question = Omit<ModelCall, 'signal'>;
