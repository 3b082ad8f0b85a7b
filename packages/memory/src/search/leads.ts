import type { SessionStatistics } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { fixes } from '../views/fixes.ts';
import { how } from '../views/how.ts';
import type { Selection } from '../views/selection.ts';
import type { Tiered } from './exact.ts';

const FIX_QUESTION =
  /^(?:how|what) (?:(?:did|do|does|was|were|have|can|to) )?(?:(?:i|we|you) )?(?:(?:fix|solv|resolv)(?:e|ed)?|g[eo]t (?:past|rid of)|the (?:fix|solution) (?:for|to)) (.+?)\??$/i;
const HOW_QUESTION =
  /^(?:how (?:(?:do|did|can|should) (?:i|we|you)|to)|wh(?:at|ich)(?:'s| is| was)?(?: the)? command (?:to|for)) (.+?)\??$/i;
const MOST_LEADS = 2;

/**
 * The events that answer an English question about a fix or a command. Words cannot find those: every failed attempt
 * has the same ones, and more of them.
 */
export async function leadsFor(
  archive: Archive,
  question: string,
  selection: Selection,
  sessions: SessionStatistics[],
): Promise<Tiered[]> {
  const error = FIX_QUESTION.exec(question)?.[1];
  const task = error === undefined ? HOW_QUESTION.exec(question)?.[1] : undefined;
  const found = [
    ...(error
      ? (await fixes(archive, { ...selection, error, limit: MOST_LEADS })).flatMap((past) => past.fixes.slice(0, 1))
      : []),
    ...(task ? await how(archive, task, { ...selection, limit: 1 }) : []),
  ];
  const leads = [...new Set(found.map(({ id }) => id))].map(async (id, rank): Promise<Tiered[]> => {
    const [event] = await archive.store.findEvents(id, 1);
    const session = sessions.find((each) => each.id === event?.sessionId)?.key;
    return event && session !== undefined
      ? [{ session, position: event.position, score: 1 / (1 + rank), tier: 4 }]
      : [];
  });
  return (await Promise.all(leads)).flat();
}
