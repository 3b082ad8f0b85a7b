import { oneLine, type StoredEvent } from '@carryon/core';
import { linesOf } from '@carryon/core/internal';
import type { Archive } from '../archive.ts';
import { eventWords } from '../event-text.ts';
import { fixOf } from '../views/fixes.ts';
import { shortPath } from '../views/paths.ts';
import { type Episode, episodesFrom } from '../work/episodes.ts';
import { faultsIn } from '../work/faults.ts';
import { runOf, type Stored } from '../work/steps.ts';
import type { Passage } from './passages.ts';
import type { Snippet } from './snippet.ts';
import type { Turns } from './turns.ts';

/** The other side of a hit. */
export interface Counterpart {
  /**
   * - `question`: the request that the hit is the closing answer to
   * - `answer`: how the agent closed the turn that the hit is in
   * - `fix`: what got past the failure that the hit shows
   */
  role: 'question' | 'answer' | 'fix';
  id: string;
  snippet: string;
}

/** A subagent's words may stand among a turn's last. */
const REPLIES_TRIED = 4;

/** The agent's last words in the turn of a passage, if it did no more after them. */
async function closingReplyOf({ store }: Archive, turns: Turns, passage: Passage): Promise<StoredEvent | undefined> {
  const last = turns.of(passage).replies.slice(-REPLIES_TRIED);
  const replies = await store.eventsAt(last.map((position) => ({ session: passage.session, position })));
  const [reply] = replies.filter(({ agent }) => agent === undefined).sort((a, b) => b.position - a.position);
  if (!reply) return undefined;
  const [next] = await store.events(reply.sessionId, { after: reply.position, limit: 1 });
  return next?.kind === 'call' && next.agent === undefined ? undefined : reply;
}

export async function counterpartOf(
  archive: Archive,
  turns: Turns,
  passage: Passage,
  snippetOf: (text: string) => Snippet,
): Promise<Counterpart | undefined> {
  const { event, mask, session } = passage;
  if (event?.kind === 'result') return fixAfter(archive, event, passage);
  if (event?.kind !== 'prompt' && event?.kind !== 'reply') return undefined;
  // A subagent's events are stored as they are read, and not in the turn that they belong to.
  if (event.agent !== undefined) return undefined;
  const quoted = (role: Counterpart['role'], other: StoredEvent | undefined) =>
    other && { role, id: other.id, snippet: snippetOf(eventWords(mask(other))).snippet };

  const closing = await closingReplyOf(archive, turns, passage);
  if (closing?.id !== event.id) return quoted('answer', closing);
  const { prompt: position } = turns.of(passage);
  return quoted('question', position > 0 ? (await archive.store.eventsAt([{ session, position }]))[0] : undefined);
}

/** Of a run's several faults, the fix is that of the one nearest to the query's words. */
async function fixAfter(
  archive: Archive,
  failure: Stored<'result'>,
  { owner, mask, found, text }: Passage,
): Promise<Counterpart | undefined> {
  const [call] = await archive.store.findEvents(failure.call, 1);
  if (call?.kind !== 'call' || !runOf(call, failure)?.culprit) return undefined;
  const asked = [...new Set(found.map(({ start, end }) => text.slice(start, end)))];
  const fit = ({ fault }: Episode) => asked.filter((word) => fault.text.includes(word)).length;
  const episodes = await episodesFrom(archive.store, call, mask, faultsIn(linesOf(failure.text)));
  const [episode] = episodes.sort((a, b) => fit(b) - fit(a));
  const fix = episode && fixOf(episode, owner, mask);
  if (!fix || !episode.success) return undefined;
  const edited =
    fix.files.length > 0 ? `editing ${fix.files.map((path) => shortPath(path, owner.worktree)).join(', ')}` : '';
  const ran = fix.commands.length > 0 ? `running ${fix.commands.join('; ')}` : '';
  const snippet = [
    oneLine([edited, ran].filter(Boolean).join(' and '), 200),
    fix.change,
    fix.reason && oneLine(fix.reason, 160),
  ];
  return {
    role: 'fix',
    id: (episode.done.at(-1) ?? episode.success.step).call.id,
    snippet: snippet.filter(Boolean).join('. '),
  };
}
