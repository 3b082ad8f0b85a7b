import { CarryonError, type KnowledgeEntry } from '@carryon/core';
import { singleLine } from '../files/markdown.ts';
import { type Page, writePage } from '../files/page.ts';
import type { Library } from '../library.ts';
import { tagOf, tagsOf } from './entry.ts';
import { templateFor } from './templates.ts';

export interface NewEntry
  extends Pick<KnowledgeEntry, 'kind' | 'title'>,
    Partial<Omit<KnowledgeEntry, 'kind' | 'title'>> {
  /** Fields that mean nothing to carryon, to be kept beside its own. */
  more?: Page['fields'];
}

/** The text of a new entry. With no body it has its template's. */
export function draftEntry(library: Library, { title, kind, body, more, tags = [], ...given }: NewEntry): string {
  if (!title.trim()) throw new CarryonError('usage', 'The title is empty.', 'Say in a line what the entry is about.');
  const template = templateFor(kind, library.templates);
  const { session, see, ref, supersededBy, pinned, model, source } = given;
  const { created = library.today(), updated = created, status = 'active' } = given;
  // Whoever imports an entry did not write it.
  const { author = source ? undefined : library.options.author } = given;
  const hints = [...tagsOf(template.fields.tags), ...tags.map((tag) => tagOf(library.options.mask(tag, false)))];
  const own = {
    title: singleLine(title),
    kind,
    status,
    author,
    created,
    updated,
    tags: [...new Set(hints)].filter(Boolean),
    session,
    see,
    ref,
    supersededBy,
    pinned,
    model,
    source,
  };
  const others = Object.entries({ ...template.fields, ...more }).filter(([name]) => !Object.hasOwn(own, name));
  return writePage({ fields: { ...own, ...Object.fromEntries(others) }, body: body ?? template.body });
}
