import { fold, oneLine, type StoredEvent } from '@carryon/core';
import { RULE_WEIGHTS } from '@carryon/core/internal';
import type { Archive, Mask } from '../archive.ts';
import { namesIn } from '../search/facets.ts';
import { isRejection } from '../search/rejections.ts';
import type { Selection } from '../views/selection.ts';
import { describeEdit } from '../work/edits.ts';
import { endsWithPath, findEvents, locate, visibleSession } from '../work/lookup.ts';
import { type Asker, knownTo, rejectedIn } from './context.ts';
import { rejectionOf } from './rejection.ts';
import { findReverts } from './reverts.ts';

const READ = 30;
/** An edit this soon after the user's answer carries it out. */
const EVENTS_AFTER_DECISION = 8;
/** Names that many files of one project have, so that a text has to give a folder too. */
const COMMON_NAME =
  /^(?:index|main|mod|lib|app|utils?|types|helpers?|config|page|route|__init__|readme|package)\.\w+$/i;

/** A sentence that hangs on what was pasted before it is about that, and says nothing alone. */
const DEPENDENT = /^which\b/i;

/** Something that whoever works on a file should know first. */
export interface FileFact {
  kind: 'decision' | 'revert';
  /** The event, or for the notes of a handoff the session, that has more. */
  id: string;
  sessionId: string;
  at: string;
  /** What was decided, or tried. */
  text: string;
  /** Why it was taken back. */
  reason?: string;
}

/** Whether a text speaks of `file`, which is a path from the root of the worktree. */
export function namesFile(text: string, file: string): boolean {
  const names = namesIn(file);
  const name = names.at(-1) ?? '';
  const words = text.includes(name) ? text.split(/[\s`'"()[\]<>,;:*@#]+/) : [];
  return words
    .map((word) => word.replace(/[.!?]+$/, ''))
    .filter((word) => word.endsWith(name))
    .some((word) =>
      word === name
        ? names.length === 1 || !COMMON_NAME.test(name)
        : endsWithPath(file, word) || endsWithPath(word, file),
    );
}

/** The latest decision about a file, or else attempt on it that was taken back, that the session does not know of. */
export async function findFileFact(
  archive: Archive,
  file: string,
  { place, ...listener }: Asker,
): Promise<FileFact | undefined> {
  const selection = { project: place.project };
  const mask = await archive.maskOf(place);
  let isKnown: Awaited<ReturnType<typeof knownTo>> | undefined;
  for (const find of [decisions, rules, notedDecisions, reverts]) {
    for await (const { position, ...fact } of find(archive, selection, file, mask)) {
      const rejected = await rejectedIn(archive, place.project);
      if (rejected.has(fact.id) || rejected.has(fact.sessionId)) continue;
      isKnown ??= await knownTo(archive.store, listener);
      if (!isKnown({ ...fact, position }) && (await visibleSession(archive, fact.sessionId))) return fact;
    }
  }
  return undefined;
}

type Finder = (
  archive: Archive,
  selection: Selection,
  file: string,
  mask: Mask,
) => AsyncGenerator<FileFact & { position: number }>;

const whereabouts = ({ id, sessionId, at, position }: StoredEvent) => ({ id, sessionId, at, position });

/** The user's answers that name the file, or that the next edit carried out in it. */
const decisions: Finder = async function* (archive, selection, file, mask) {
  const answers = await findEvents(archive, selection, { kind: 'decision', limit: READ });
  const edits =
    answers.length > 0 ? await locate(archive, selection, { kind: 'call', isEdit: true, file, limit: 1 }) : [];
  for (const event of answers.filter((each) => !isRejection(each))) {
    const { question, answer } = mask(event);
    const page = { after: event.position, limit: EVENTS_AFTER_DECISION };
    const next = edits.length > 0 ? await archive.store.events(event.sessionId, page) : [];
    const first = next.find((each) => each.kind === 'prompt' || (each.kind === 'call' && each.action?.type === 'edit'));
    const edited = first?.kind === 'call' && first.action?.type === 'edit' ? first.action.paths : [];
    if (namesFile(`${question} ${answer}`, file) || edited.some((path) => endsWithPath(path, file)))
      yield { ...whereabouts(event), kind: 'decision', text: `${oneLine(question, 160)} → ${oneLine(answer, 160)}` };
  }
};

/** What the user laid down about the file in their own words. */
const rules: Finder = async function* (archive, selection, file, mask) {
  for (const prompt of await findEvents(archive, selection, {
    kind: 'prompt',
    words: namesIn(file).at(-1),
    limit: READ,
  })) {
    const { rules = [] } = prompt.agent ? {} : fold([mask(prompt)]);
    const rule = rules.find(
      ({ text, weight }) => weight >= RULE_WEIGHTS.binding && namesFile(text, file) && !DEPENDENT.test(text),
    );
    if (rule) yield { ...whereabouts(prompt), kind: 'decision', text: oneLine(rule.text, 300) };
  }
};

/** What an agent listed as decided when it handed its work on. */
const notedDecisions: Finder = async function* (archive, selection, file, mask) {
  const postings = await locate(archive, selection, { kind: 'handoff', words: namesIn(file).at(-1), limit: READ });
  const sessions = postings.length > 0 ? await archive.store.statistics(selection) : [];
  for (const { id, updatedAt } of sessions
    .filter(({ key }) => postings.some(({ session }) => session === key))
    .reverse()) {
    const text = mask((await archive.store.handoff(id))?.notes?.decisions)?.findLast((each) => namesFile(each, file));
    const at = new Date(updatedAt).toISOString();
    if (text) yield { id, sessionId: id, at, position: 0, kind: 'decision', text: oneLine(text, 300) };
  }
};

const reverts: Finder = async function* (archive, selection, file, mask) {
  for (const revert of await findReverts(archive, selection, file)) {
    const { attempt, undoing } = revert;
    const reason = await rejectionOf(archive, revert, mask);
    if (reason) yield { ...whereabouts(undoing), kind: 'revert', text: describeEdit(mask(attempt), 180), reason };
  }
};
