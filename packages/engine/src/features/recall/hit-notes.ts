import { basename } from 'node:path';
import { oneLine, shortId } from '@carryon/core';
import type { Found, Hit } from '@carryon/memory';

const ROLES = { question: 'Asked', answer: 'Answer', fix: 'Fixed by' };
const MOVES = { changed: 'has changed', gone: 'is gone', reverted: 'no longer has this edit' };
const MOST_NAMED = 3;

/** What a reader needs beside a hit's own text: its other side, why to doubt it, and where else it stands. */
export function hitNotes({
  counterpart,
  rejected,
  unapplied,
  moved = [],
  duplicates,
  sessionId,
  worktree,
}: Hit): string[] {
  const elsewhere = [...new Map(duplicates.toReversed().map((each) => [each.sessionId, each])).values()]
    .filter((each) => each.sessionId !== sessionId)
    .reverse()
    .map(
      (each) =>
        `${each.id} (session ${shortId(each.sessionId)}${each.worktree && each.worktree !== worktree ? `, ${basename(each.worktree)}` : ''})`,
    );
  const more = elsewhere.length > MOST_NAMED ? `, and ${elsewhere.length - MOST_NAMED} more sessions` : '';
  const notes = [
    counterpart && `${ROLES[counterpart.role]} (${counterpart.id}): ${counterpart.snippet}`,
    rejected && `REJECTED by the user: ${rejected}`,
    unapplied && 'This edit failed or was refused, and changed nothing.',
    moved.length > 0 && `Since then: ${moved.map(({ path, how }) => `${path} ${MOVES[how]}`).join('; ')}`,
    elsewhere.length > 0 && `Also as ${elsewhere.slice(0, MOST_NAMED).join(', ')}${more}`,
  ];
  return notes.flatMap((note) => (note ? oneLine(note, 1000) : []));
}

/** Says why a hit is there that holds little of the query. */
export function matchLabel({
  weak,
  similarity,
  coverage,
}: Pick<Hit, 'weak' | 'similarity' | 'coverage'>): string | undefined {
  if (weak) return 'weak match';
  return similarity !== undefined && coverage < 0.5 ? 'near in meaning' : undefined;
}

/** What holds for all of a search's hits. */
export function searchRemarks({
  corrections = [],
  hits,
}: Pick<Found, 'corrections'> & { hits: { id: string; weak?: boolean }[] }): string[] {
  const searched = corrections.map(({ typed, meant }) => `${meant.join(', ')} for "${typed}"`);
  return [
    ...(searched.length > 0 ? [oneLine(`Searched for ${searched.join('; ')}.`, 500)] : []),
    ...(hits.length > 0 && hits.every(({ weak }) => weak)
      ? ['Nothing holds most of the query, so these are all weak matches.']
      : []),
  ];
}
