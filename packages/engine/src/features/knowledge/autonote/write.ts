import { resolve } from 'node:path';
import { byteLength, type Model, type Session } from '@carryon/core';
import {
  addEntry,
  condenseSession,
  type Entry,
  filed,
  findEntry,
  isCurrent,
  type Library,
  linkTo,
  registeredTags,
  rewriteEntry,
  searchEntries,
  tagOf,
  withoutLine,
} from '@carryon/memory/internal/knowledge';
import { openForWriting } from '../../../library/library.ts';
import type { Services } from '../../../services/services.ts';
import { fileAt, worktreePath } from '../../../system/worktree.ts';
import { ask, estimateTokens } from '../model/ask.ts';
import { Ledger } from '../model/ledger.ts';
import { WORDING } from '../wording.ts';
import type { AutonoteLine } from './log.ts';
import { Choice, draftQuestion, draftSchema, MOST_TOKENS, pickQuestion, readAnswer } from './questions.ts';

/** Room in a question for its instructions and its lists. */
const FRAME_BYTES = 5000;
const MOST_LISTED = 12;

/** Has a small model pick what a session is worth, and a large one write that. It never writes in the checkout. */
export async function writeAutonote(
  services: Services,
  model: Model,
  session: Session,
): Promise<Pick<AutonoteLine, 'outcome' | 'entry'>> {
  const { archive, config } = services;
  const library = await openForWriting(services, session);
  const condensed = await condenseSession(archive, session);
  const room = config.model.inputBytes - FRAME_BYTES;
  const shelves = Object.values(library.entries);
  const near = (await searchEntries(library, condensed.subject, { shelves, limit: MOST_LISTED })).hits.filter(
    isCurrent,
  );

  const question = pickQuestion(condensed.within(room / 3), near);
  // A pick that there is no room to act on would be wasted.
  const tokens = estimateTokens(question.prompt + condensed.within(room)) + MOST_TOKENS.pick + MOST_TOKENS.draft;
  new Ledger(services).checkRoom({ calls: 2, tokens });
  const choice = readAnswer(Choice, (await ask(services, model, session, question)).text);
  if (choice.kind === 'none') return { outcome: 'none' };

  const related = near.some(({ id }) => id === choice.existing) ? findEntry(library, choice.existing ?? '') : undefined;
  const before = related && choice.kind !== 'adr' ? mergeableText(library, related, room / 2) : undefined;
  const old = before === undefined ? undefined : related;
  const brief = {
    kind: old?.kind ?? choice.kind,
    subject: choice.subject ?? '',
    old,
    tags: [...registeredTags(library).keys()],
    style: WORDING[config.knowledge.style].writing,
  };
  const answer = await ask(
    services,
    model,
    session,
    draftQuestion(condensed.within(room - byteLength(before ?? '')), brief),
  );
  const draft = await archive.masked(readAnswer(draftSchema(brief), answer.text), session);

  const { title, body } = draft;
  const tags = [...new Set([...(old?.tags ?? []), ...draft.tags.slice(0, 5).map(tagOf)])].filter(Boolean);
  const ref = [...new Set([...(old?.ref ?? []), ...filesIn(session.worktree, draft.ref)])];
  const origin = { model: answer.model, session: session.id };
  if (old && before !== undefined) {
    // The old title may have been a heading in the text that is replaced.
    const fields = { title: old.title, tags, ref, ...origin };
    const { entry } = await rewriteEntry(library, old, before, { fields, body });
    return { outcome: 'merged', entry: entry.id };
  }
  const { kind } = brief;
  // Only a person can say that a decision stands.
  const status = kind === 'adr' ? 'draft' : 'active';
  const see = related && [linkTo(related, { scope: 'personal' })];
  const { entry } = await addEntry(library, 'personal', { kind, title, status, tags, ref, see, body, ...origin });
  return { outcome: 'written', entry: entry.id };
}

/** An entry's file, if a model may rewrite it: it is the user's own, not a decision, and the model can see all of it. */
function mergeableText(library: Library, entry: Entry, bytes: number): string | undefined {
  if (entry.scope !== 'personal' || entry.kind === 'adr') return undefined;
  const { shelf, file } = filed(library, entry);
  const text = shelf.read(file);
  const fits = byteLength(text) <= bytes && estimateTokens(text) < MOST_TOKENS.draft * 0.75;
  // Between such markers only distill writes, and outside them only people.
  return fits && shelf.mask(text) === text && !text.includes('AUTODOC:') ? text : undefined;
}

/** Those of a model's citations that exist. */
function filesIn(worktree: string, cited: string[]): string[] {
  const paths = cited.flatMap((path) => worktreePath(worktree, resolve(worktree, withoutLine(path))) ?? []);
  return paths.filter((path) => fileAt(worktree, path)).slice(0, 10);
}
