import { oneLine } from '@carryon/core';
import { joinSections } from '../files/markdown.ts';
import type { Library, Scope } from '../library.ts';
import { type EntryHit, searchEntries } from '../lookup/search.ts';
import { type Entry, isCurrent, type Kind, tagOf } from './entry.ts';
import { addEntry, reviseEntry, type Saved } from './write.ts';

/** Something worth keeping, in the words of whoever learned it. */
export interface Lesson {
  what: string;
  why?: string;
  context?: string;
  /** For a decision. */
  alternatives?: string;
  consequences?: string;
  /** By default the first sentence of `what`. */
  title?: string;
  kind?: Kind;
  tags?: string[];
  ref?: string[];
  session?: string;
}

/** How much of a text's words, by weight, an entry must hold to be taken for the same subject. */
const ALIKE = 0.3;

/** The entries in force that may already cover `text`, the likeliest first. */
export async function similarEntries(library: Library, text: string, limit = 3): Promise<EntryHit[]> {
  const shelves = Object.values(library.entries);
  const { hits } = await searchEntries(library, text.replace(/["“”]/g, ' '), { shelves, limit: limit * 2 });
  return hits.filter((hit) => hit.coverage >= ALIKE && isCurrent(hit)).slice(0, limit);
}

/** Makes an entry of a lesson. */
export function recordLesson(library: Library, scope: Scope, lesson: Lesson): Promise<Saved> {
  const { what, why, context, alternatives, consequences, kind = 'note', tags, ref, session } = lesson;
  // Masked before it is cut, which could leave half a secret that nothing recognises.
  const [sentence = ''] = library.entries[scope].mask(what.trim()).split(/(?<!\b(?:e\.g|i\.e))\.\s|\.$|。|\n/);
  const sections = {
    note: { What: what, Why: why, Context: context },
    doc: { Overview: what, Why: why, Context: context },
    adr: { Context: context, Decision: [what, why].filter(Boolean).join('\n\n') },
  }[kind];
  const body = joinSections({ ...sections, Consequences: consequences, Alternatives: alternatives });
  const title = lesson.title ?? oneLine(sentence, 100);
  return addEntry(library, scope, { kind, title, body, tags, ref, session });
}

/** Adds a lesson to the end of an entry. What the entry says already stays. */
export function appendLesson(library: Library, entry: Entry, lesson: Lesson): Promise<Saved> {
  const { what, why, context, alternatives, consequences, tags = [], ref = [] } = lesson;
  const labelled = Object.entries({
    Why: why,
    Context: context,
    Consequences: consequences,
    Alternatives: alternatives,
  });
  const addition = [what, ...labelled.flatMap(([label, text]) => (text ? `**${label}:** ${text}` : []))].join('\n\n');
  const hints = tags.map((tag) => tagOf(library.options.mask(tag, false))).filter(Boolean);
  return reviseEntry(library, entry, (present, body) => ({
    fields: { tags: [...new Set([...present.tags, ...hints])], ref: [...new Set([...(present.ref ?? []), ...ref])] },
    body: `${body.trimEnd()}\n\n${joinSections({ [`Update, ${library.today()}`]: addition })}`,
  }));
}
