import type { TranscriptRecord } from './records.ts';

const TURNS_KEPT = 500;

/**
 * Notices rewinds. The client writes no record of one: the next record simply has the same parent as the prompt
 * that was taken back. Other records with a shared parent, such as parallel tool results, mean nothing.
 */
export interface Branches {
  /** For each prompt on the live branch, its parent record and the event before it. */
  turns: [parent: string, before: string | null][];
  /** A side branch that so far holds only bookkeeping: its last record, and the turn that it forks before. */
  fork?: { tip: string | undefined; turn: number };
  /** Whether records name their parents at all. If they do not, sharing none says nothing. */
  linked?: boolean;
}

/** Enough of a UUID to tell it from the others in a session, as the cursor is written with every batch. */
export const short = (uuid: string | null | undefined) => (uuid === null ? 'root' : uuid?.slice(-13));

const parentOf = (record: TranscriptRecord) => short(record.logicalParentUuid ?? record.parentUuid);

/** Whether a record has the same parent as an earlier prompt. */
export function mayFork({ turns }: Branches, record: TranscriptRecord): boolean {
  const parent = parentOf(record);
  return !record.isSidechain && turns.some(([other]) => other === parent);
}

/**
 * Follows one record of the main conversation. If it `resumes` the conversation from before an earlier prompt,
 * returns the last event that still counts.
 */
export function followRecord(
  branches: Branches,
  record: TranscriptRecord,
  resumes: boolean,
): { to: string | null } | undefined {
  const parent = parentOf(record);
  if (parent === undefined) return undefined;
  if (parent !== 'root') branches.linked = true;
  else if (!branches.linked || record.type === 'system') return undefined;

  const { fork, turns } = branches;
  const turn = fork?.tip === parent ? fork.turn : turns.findLastIndex(([other]) => other === parent);
  const found = turns[turn];
  if (!found) return undefined;
  if (!resumes) {
    branches.fork = { tip: short(record.uuid), turn };
    return undefined;
  }
  turns.length = turn;
  branches.fork = undefined;
  return { to: found[1] };
}

export function beginTurn(branches: Branches, prompt: TranscriptRecord, before: string | null): void {
  const parent = parentOf(prompt);
  // A record without a parent in mid-session has lost its link: it is not where the conversation starts.
  if (parent === undefined || (parent === 'root' && branches.turns.length > 0)) return;
  branches.turns.push([parent, before]);
  if (branches.turns.length > TURNS_KEPT) branches.turns.shift();
  branches.fork = undefined;
}
