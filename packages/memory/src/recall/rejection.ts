import { oneLine } from '@carryon/core';
import type { Archive, Mask } from '../archive.ts';
import { changedLines, hunksOf } from '../work/edits.ts';
import { faultsIn } from '../work/faults.ts';
import { occasionOf } from '../work/occasion.ts';
import { stepsIn } from '../work/steps.ts';
import type { Revert } from './reverts.ts';

/** A failure this few events before an edit is taken back is why it was. */
const EVENTS_BEFORE = 8;
/** The agent may explain itself this few events afterwards. */
const EVENTS_AFTER = 2;
const REASON_BYTES = 240;

/** Lines that are put in only to look at something. */
const PROBE =
  /console\.(?:log|error)|\bprint(?:ln|f)?!?\(|\b(?:dbg!|debugger|breakpoint\(|IO\.inspect|t\.Logf?\()|\bDEBUG\b|[pP]rintf\(/;
/** Taking an edit back for the moment, as to see a test fail or to split a commit, or merely tidying up. */
const HOUSEKEEPING = /\btemporar|\bunrelated\b|\bunused\b|\bre-?(?:add|apply|implement)|\bclean(?:ing)? ?up\b/i;
const REJECTS =
  /\b(?:revert|undo|roll(?:ed|ing)? (?:\w+ )?back|(?:put|change|set|go|switch)\w* (?:\w+ )?back|back(?:ed|ing)? (?:\w+ )?out|break|broke|worse|wrong|slower|regress|(?:different|another|other) (?:approach|way)|(?:did|does|wo|ca)(?:n't| not) (?:work|help|fix))/i;

/** Why an attempt was given up. Undefined if nothing shows that it was found wanting, as most undone edits were not. */
export async function rejectionOf(
  { store }: Archive,
  { attempt, undoing }: Revert,
  mask: Mask,
): Promise<string | undefined> {
  const added = hunksOf(attempt).flatMap((hunk) => changedLines(hunk).added);
  const [then, now] = [await occasionOf(store, attempt), await occasionOf(store, undoing)];
  const after = await store.events(undoing.sessionId, { after: undoing.position, limit: EVENTS_AFTER });
  // What was said before the attempt is no reason for taking it back.
  const said = mask([
    now.request?.id !== then.request?.id && now.request?.text,
    now.reason?.id !== then.reason?.id && now.reason?.text,
    ...after.map((event) => event.kind === 'reply' && /\brevert|\bundid\b/i.test(event.text) && event.text),
  ]).flatMap((text) => text || []);
  const isHousekeeping = [then.reason?.text ?? '', ...said].some((text) => HOUSEKEEPING.test(text));
  if (isHousekeeping || added.some((line) => PROBE.test(line))) return undefined;

  // "Revert that" says less than whatever else was said.
  const [words] = said.flatMap((text) => rejectingPart(text) ?? []).sort((a, b) => b.length - a.length);
  if (words) return oneLine(words, REASON_BYTES);
  const page = { before: undoing.position, limit: EVENTS_BEFORE };
  for await (const step of stepsIn([await store.events(undoing.sessionId, page)], mask)) {
    if ('kind' in step || !step.run?.culprit || step.call.at < attempt.at) continue;
    const [fault] = faultsIn(step.run.lines);
    if (!fault?.isLocated)
      return oneLine(`${step.run.culprit.text} failed${fault ? `: ${fault.text}` : ''}`, REASON_BYTES);
  }
  return undefined;
}

/** The paragraph that rejects something, if one does. */
function rejectingPart(text: string): string | undefined {
  return text.split(/\n\s*\n/).find((paragraph) => REJECTS.test(paragraph.replaceAll('’', "'")));
}
