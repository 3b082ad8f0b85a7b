import type { Action, Place, StoredEvent } from '@carryon/core';
import { decidingSteps, tellsOfProblem } from '@carryon/core/internal';
import type { Archive, GuardedStore } from '../archive.ts';
import { facet } from '../search/facets.ts';
import { recalledInto } from './context.ts';
import { errorSignature } from './signature.ts';

/** How many earlier failures are looked into. */
const FAILURES_TRIED = 8;
/** How far past each. Later than that, a success has other causes. */
const EVENTS_AHEAD = 80;
/** Programs that only look, and so fix nothing. */
const LOOKING =
  /^(?:ls|cat|head|tail|grep|rg|find|pwd|which|wc|tree|stat|file|ps|sleep|true|git (?:status|diff|log|show))(?: |$)/;

/** How an earlier session got past an error. */
export interface KnownFix {
  /** The result that failed then. What was done follows it. */
  id: string;
  sessionId: string;
  at: string;
  worktree: string;
  /** Changed between the failure and the success. */
  files: string[];
  /** Run in between, and last the one that succeeded if it was not the same command. */
  commands: string[];
}

/** The latest time that another session of the project met the error in `output` and got past it. It is given once. */
export async function findKnownFix(
  archive: Archive,
  output: string,
  { place, sessionId }: { place: Place; sessionId: string },
): Promise<KnownFix | undefined> {
  const { store } = archive;
  const signature = errorSignature(output);
  const postings = signature
    ? await store.postings(facet('error', signature), { project: place.project, limit: 50 })
    : [];
  if (postings.length === 0) return undefined;
  const failures = (await store.eventsAt(postings))
    .filter((failure) => failure.sessionId !== sessionId)
    .sort((a, b) => b.at.localeCompare(a.at) || b.position - a.position)
    .slice(0, FAILURES_TRIED);
  const told = await recalledInto(store, sessionId);
  if (failures.some(({ id }) => told.has(id))) return undefined;
  for (const failure of failures) {
    const done = await wayPast(store, failure);
    const session = await store.session(failure.sessionId);
    if (done && session)
      return archive.masked(
        { id: failure.id, sessionId: session.id, at: failure.at, worktree: session.worktree, ...done },
        place,
      );
  }
  return undefined;
}

async function wayPast(
  store: GuardedStore,
  failure: StoredEvent,
): Promise<Pick<KnownFix, 'files' | 'commands'> | undefined> {
  const [call] = failure.kind === 'result' ? await store.findEvents(failure.call, 1) : [];
  if (call?.kind !== 'call' || call.action?.type !== 'command') return undefined;
  const failed = call.action.command;
  const actions = new Map<string, Action | undefined>();
  const files = new Set<string>();
  const commands = new Set<string>();
  for (const event of await store.events(failure.sessionId, { after: failure.position, limit: EVENTS_AHEAD })) {
    if (event.kind === 'rewind') return undefined;
    if (event.kind === 'call') actions.set(event.id, event.action);
    if (event.kind !== 'result' || event.outcome !== 'ok') continue;
    const action = actions.get(event.call);
    if (action?.type === 'edit') for (const path of action.paths) files.add(path);
    if (action?.type !== 'command') continue;

    const steps = decidingSteps(action.command);
    const retry = steps.find(({ words }) => isRetry(words, decidingSteps(failed).at(-1)?.words ?? []));
    if (retry?.piped && event.text.slice(-4000).split('\n').some(tellsOfProblem)) continue;
    const changes = retry || action.command.includes('>') || steps.some(({ words }) => !LOOKING.test(words.join(' ')));
    if (changes && action.command !== failed) commands.add(action.command);
    // Passing with nothing done was luck, and no help now.
    if (retry) return files.size + commands.size > 0 ? { files: [...files], commands: [...commands] } : undefined;
  }
  return undefined;
}

/** The same check, a wider one, or the same operands under another program, as `python3 x.py` after `python x.py`. */
function isRetry(words: string[], failed: string[]): boolean {
  const operands = failed.slice(1);
  const hasOperands =
    operands.length > 0 && operands.every((word, index) => words.at(index - operands.length) === word);
  return words.every((word, index) => failed[index] === word) || (hasOperands && !LOOKING.test(words.join(' ')));
}
