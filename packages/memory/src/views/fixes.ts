import { CarryonError, oneLine, type Session } from '@carryon/core';
import { invocationsIn, linesOf, onlyLooks } from '@carryon/core/internal';
import type { Archive, Mask } from '../archive.ts';
import { termsOf } from '../search/words.ts';
import { describeEdit } from '../work/edits.ts';
import type { Episode } from '../work/episodes.ts';
import { episodesIn } from '../work/episodes.ts';
import { type Fault, faultsIn, steadyWords } from '../work/faults.ts';
import { hasId } from '../work/forms.ts';
import { endsWithPath, tellingTerms } from '../work/lookup.ts';
import { scanSessions } from '../work/scan.ts';
import type { Step } from '../work/steps.ts';
import { isWithin, type Selection } from './selection.ts';

const FIXES_EACH = 3;
/** Words that any question about an error may have. */
const FILLER = new Set(tellingTerms('error fail failure fix problem issue'));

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
  /** What the edit nearest to the error changed. */
  change?: string;
  /** What the agent said as it set about it. */
  reason?: string;
}

/** An error, and what became of it each time. */
export interface PastError {
  /** The latest result that showed it. */
  id: string;
  at: string;
  worktree: string;
  error: string;
  command: string;
  /** How many sessions met it. */
  sessions: number;
  runs: number;
  /** The latest first. */
  fixes: KnownFix[];
}

export interface FixesOptions extends Selection {
  /** A message, some words of one, or a whole output. Without it, the errors that keep coming back. */
  error?: string;
  /** 5 by default. */
  limit?: number;
}

const pathsOf = ({ call: { action } }: Step) => (action?.type === 'edit' ? action.paths : []);
const isEditFor = (step: Step, { file }: Fault) => pathsOf(step).some((path) => file && endsWithPath(path, file));

/** Of all that was done before a fault went, what may have mended it. */
function remediesIn({ fault, failure, culprit, done }: Episode): Step[] {
  // No edit here changes what a server says of an address.
  if (hasId(culprit)) return [];
  if (!fault.isLocated) return done;
  // Of a linter's many findings, each is mended in its own file.
  const near = done.filter((step) => isEditFor(step, fault));
  const all = faultsIn(failure.run?.lines ?? []);
  return near.length > 0 ? near : done.filter((step) => !all.some((other) => isEditFor(step, other)));
}

/** Whether the run that succeeded had a program, a flag, a folder or a set-up that the one which failed did not. */
function isChanged(failed: Step, passed: Step): boolean {
  const partsOf = ({ run }: Step) =>
    invocationsIn(run?.command ?? '')
      .filter((each) => !onlyLooks(each) || /^(?:source|export)$/.test(each.argv[0] ?? ''))
      .map(({ text, folder }) => `${folder} ${text}`);
  const before = partsOf(failed);
  return partsOf(passed).some((part) => !before.includes(part));
}

/** Undefined if the fault stayed, or went with nothing done, which was luck and is no help now. */
export function fixOf(episode: Episode, session: Session, mask: Mask): KnownFix | undefined {
  const { fault, failure, culprit, done, success } = episode;
  if (!success) return undefined;
  const steps = remediesIn(episode);
  const files = [...new Set(steps.flatMap(pathsOf))];
  const commands = new Set(steps.flatMap(({ run }) => run?.command ?? []));
  const { step: last, invocation } = success;
  // After an edit, another run of the same program only shows that the edit worked.
  const isSameProgram = invocation.text.split(' ')[0] === culprit.text.split(' ')[0];
  const isProof = isSameProgram && !hasId(culprit) && done.some(({ run }) => !run);
  if (last.run && !isProof && isChanged(failure, last)) commands.add(last.run.command);
  if (files.length + commands.size === 0) return undefined;

  const edits = steps.filter(({ run }) => !run);
  const edit = edits.find((step) => isEditFor(step, fault)) ?? edits[0];
  const { said } = edit ?? steps[0] ?? last;
  const fix: KnownFix = {
    id: failure.result.id,
    sessionId: session.id,
    at: failure.result.at,
    ...mask({ worktree: session.worktree, files, commands: [...commands] }),
  };
  // One of many edits would be taken for the whole fix.
  if (edit && edits.length <= 3) fix.change = describeEdit(mask(edit.call), 210) || undefined;
  if (said && said.position > failure.result.position) fix.reason = oneLine(mask(said.text), 300);
  return fix;
}

/** How well an episode answers to `error`: 3 if it is that very error, 0 if it has nothing to do with it. */
function matcherFor(error: string) {
  const faults = faultsIn(linesOf(error));
  const words = faults[0]?.key ?? (tellingTerms(steadyWords(error)).length > 0 ? steadyWords(error) : error);
  const terms = tellingTerms(words);
  const particular = terms.filter((term) => !FILLER.has(term));
  const wanted = particular.length > 0 ? particular : terms;
  const isIn = (text: string) => {
    const held = new Set(termsOf(text));
    return wanted.length > 0 && wanted.every((term) => held.has(term));
  };
  const match = ({ fault, failure: { run } }: Episode) => {
    if (faults.some(({ key }) => key === fault.key)) return 3;
    return isIn(`${run?.command} ${fault.text}`) ? 2 : Number(isIn(run?.lines.join('\n') ?? ''));
  };
  return { words, match };
}

/** What got past an error before. With none given, the errors that were met more than once, the commonest first. */
export async function fixes(
  archive: Archive,
  { error, limit = 5, ...selection }: FixesOptions = {},
): Promise<PastError[]> {
  if (error?.trim() === '')
    throw new CarryonError('usage', 'The error is empty.', 'Give its message, or leave it out.');
  const { words, match = () => 1 } = error === undefined ? {} : matcherFor(error);
  const found = new Map<string, PastError & { fit: number; metIn: Set<string>; times: number }>();
  // A fork begins with a copy of its parent's runs.
  const seen = new Set<string>();
  for await (const { session, steps, mask } of scanSessions(archive, selection, words)) {
    for await (const episode of episodesIn(steps)) {
      const { fault, failure, culprit, runs } = episode;
      const { id, at } = failure.result;
      const key = `${session.project} ${fault.key || culprit.text}`;
      const fit = isWithin(selection, at) && !seen.has(at + key) ? match(episode) : 0;
      if (fit === 0 || (error === undefined && !fault.key)) continue;
      seen.add(at + key);
      const latest = () => ({
        id,
        at,
        ...mask({ worktree: session.worktree, error: fault.text, command: culprit.text }),
      });
      const past = found.get(key) ?? { ...latest(), sessions: 0, runs: 0, fixes: [], fit, metIn: new Set(), times: 0 };
      if (at > past.at) Object.assign(past, latest());
      past.sessions = past.metIn.add(session.id).size;
      past.runs += runs;
      past.times++;
      past.fit = Math.max(past.fit, fit);
      const fix = fixOf(episode, session, mask);
      if (fix) past.fixes.push(fix);
      found.set(key, past);
    }
  }
  const best = Math.max(...[...found.values()].map(({ fit }) => fit));
  const isFixed = (past: PastError) => Number(error !== undefined && past.fixes.length > 0);
  const listed = new Set<string>();
  return (
    [...found.values()]
      .filter(({ fit, times }) => fit === best && (error !== undefined || times > 1))
      .sort(
        (a, b) => isFixed(b) - isFixed(a) || b.sessions - a.sessions || b.times - a.times || b.at.localeCompare(a.at),
      )
      // Errors that came together were mended together.
      .filter(({ id }) => !listed.has(id) && listed.add(id))
      .slice(0, limit)
      .map(({ fit, metIn, times, fixes, ...past }) => ({
        ...past,
        fixes: fixes.sort((a, b) => b.at.localeCompare(a.at)).slice(0, FIXES_EACH),
      }))
  );
}
