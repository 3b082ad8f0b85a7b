import { posix } from 'node:path';
import { CarryonError, type KnowledgeEntry } from '@carryon/core';
import { freeName, slugOf } from '../files/fields.ts';
import { singleLine } from '../files/markdown.ts';
import { editPage, type Page, withMaskedFields, writePage } from '../files/page.ts';
import type { Shelf } from '../files/shelf.ts';
import type { Library, Scope } from '../library.ts';
import { adrNumber, type Entry, FOLDERS, interpret, type Kind, maskedPage, readEntry, tagOf, tagsOf } from './entry.ts';
import { linksAmong, namedLinks } from './links.ts';
import { type Filed, filed, listEntries, registeredTags, scopeOf } from './read.ts';
import { checkTags, REGISTRY, withTag } from './tags.ts';
import { templateFor } from './templates.ts';
import { keepVersion } from './versions.ts';

export interface NewEntry
  extends Pick<KnowledgeEntry, 'kind' | 'title'>,
    Partial<Omit<KnowledgeEntry, 'kind' | 'title'>> {
  /** Fields that mean nothing to carryon, to be kept beside its own. */
  more?: Page['fields'];
}

export interface Saved {
  entry: Entry;
  /** What its writer should know, such as that a tag is new. */
  remarks: string[];
}

/** The text of a new entry. With no body it has its template's. */
export function draftEntry(library: Library, { title, kind, body, more, tags = [], ...given }: NewEntry): string {
  if (!title.trim()) throw new CarryonError('usage', 'The title is empty.', 'Say in a line what the entry is about.');
  const template = templateFor(kind, library.templates);
  const { author = library.options.author, created = library.today(), updated = created, status = 'active' } = given;
  const { session, see, ref, supersededBy, pinned, model, source } = given;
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

/** Saves `text` as a new entry. Its file is named after its title. */
export function addEntry(library: Library, scope: Scope, text: string): Promise<Saved> {
  return library.writing(() => save(library, library.entries[scope], text, {}));
}

/** Replaces an entry's text, unless it has changed since `before` was read. */
export function replaceEntry(library: Library, { shelf, file }: Filed, text: string, before: string): Promise<Saved> {
  return library.writing(() => save(library, shelf, dated(library, text, shelf.pathOf(file)), { file, before }));
}

/** The same for a model's change, which first keeps `before` among the entry's earlier versions. */
export function rewriteEntry(library: Library, entry: Entry, before: string, changes: Page): Promise<Saved> {
  const { shelf, file } = filed(library, entry);
  const text = dated(library, editPage(before, entry.path, changes), entry.path);
  return library.writing(() => {
    if (shelf.read(file) === before) keepVersion(library, entry, before);
    return save(library, shelf, text, { file, before });
  });
}

/** Sets the fields and the body that `change` gives, and keeps the rest. It sees the body unmasked, to add to it. */
export function reviseEntry(library: Library, entry: Entry, change: (present: Entry, body: string) => Partial<Page>) {
  return library.writing(() => revise(library, entry, change));
}

function revise(library: Library, entry: Entry, change: Parameters<typeof reviseEntry>[2]): Saved {
  const { shelf, file } = filed(library, entry);
  const before = shelf.read(file);
  const changes = change(readEntry(shelf, file), maskedPage(before, entry.path, (text) => text).body);
  return save(library, shelf, dated(library, editPage(before, entry.path, changes), entry.path), { file, before });
}

const dated = (library: Library, text: string, path: string) =>
  editPage(text, path, { fields: { updated: library.today() } });

interface Target {
  /** With what it holds now. With none, a file is named after `name`, or else the title. */
  file?: string;
  before?: string;
  name?: string;
  /** For the tags that have to be registered. */
  described?: Map<string, string>;
}

function save(library: Library, shelf: Shelf, given: string, to: Target): Saved {
  const path = to.file ? shelf.pathOf(to.file) : 'The new entry';
  const text = withMaskedFields(given, path, shelf.mask);
  const { entry } = interpret(maskedPage(text, path, shelf.mask), to.file ?? 'untitled.md', library.now());
  const registered = registeredTags(library, scopeOf({ scope: shelf.name }));
  const { tags, remarks } = checkTags(entry.tags, [...registered.keys()]);

  const file = to.file ?? `${nameFor(shelf, entry.kind, to.name ?? slugOf(entry.title))}.md`;
  shelf.write(file, tags.join() === entry.tags.join() ? text : editPage(text, path, { fields: { tags } }), to.before);
  const fresh = tags.filter((tag) => !registered.has(tag));
  if (fresh.length > 0)
    shelf.update(
      REGISTRY,
      (present) => fresh.reduce((all, tag) => withTag(all, tag, to.described?.get(tag)), present) ?? '',
    );
  if (shelf.mask(given) !== given && shelf.mask(to.before ?? '') === (to.before ?? ''))
    remarks.push('Secrets and private passages in it were masked.');
  return { entry: readEntry(shelf, file), remarks };
}

function nameFor(shelf: Shelf, kind: Kind, proposed: string): string {
  const slug = slugOf(proposed);
  if (kind !== 'adr') return freeName(`${FOLDERS[kind]}/${slug}`, (name) => shelf.stat(`${name}.md`) !== undefined);
  const last = shelf.files(FOLDERS.adr).reduce((most, file) => Math.max(most, adrNumber(file) ?? 0), 0);
  return `${FOLDERS.adr}/${String(last + 1).padStart(4, '0')}-${slug}`;
}

/** Adds a tag to a registry, or describes it. If the registry spells it otherwise, that spelling is taken. */
export function registerTag(library: Library, scope: Scope, name: string, description = '') {
  const shelf = library.entries[scope];
  const hint = tagOf(shelf.mask(name));
  if (!hint) throw new CarryonError('usage', 'A tag needs a letter or a digit.', 'Give one such as flaky-tests.');
  return library.writing(() => {
    const { tags, remarks } = checkTags([hint], [...registeredTags(library, scope).keys()]);
    const [tag = hint] = tags;
    shelf.update(REGISTRY, (present) => withTag(present, tag, description));
    return { tag, remarks };
  });
}

/** How `from` names `to`. */
export const linkTo = (to: Entry, from: Pick<Entry, 'scope'>) =>
  to.scope === from.scope || to.scope === 'team' ? to.name : to.id;

/** Marks `old` as superseded by `successor`, and links the two. */
export function supersedeEntry(library: Library, old: Entry, successor: Entry): Promise<Saved> {
  if (old.id === successor.id || successor.status === 'superseded')
    throw new CarryonError('usage', `${successor.id} cannot take its place.`, 'Name another entry that is in force.');
  if (old.scope === 'team' && successor.scope !== 'team') {
    const message = `${old.id} is the team's, and so must be the entry that takes its place.`;
    throw new CarryonError('usage', message, 'Use `carryon note share` first.');
  }
  return library.writing(() => {
    if (successor.scope !== 'team' || old.scope === 'team')
      revise(library, successor, ({ see = [] }) => ({
        fields: { see: [...new Set([...see, linkTo(old, successor)])] },
      }));
    return revise(library, old, () => ({ fields: { status: 'superseded', supersededBy: linkTo(successor, old) } }));
  });
}

/** Moves an entry into the checkout. An ADR takes the team's next number, and the user's links to it follow. */
export function shareEntry(library: Library, entry: Entry): Promise<Saved> {
  if (entry.scope === 'team') throw new CarryonError('usage', `${entry.id} is shared already.`, 'Commit its file.');
  return library.writing(() => {
    const { shelf, file } = filed(library, entry);
    const { entries } = listEntries(library);
    const follow = linksAmong(entries);
    const name = posix.basename(entry.name).replace(entry.kind === 'adr' ? /^\d+-/ : /^$/, '');
    const own = shelf.read(file);
    // The team's copy would be masked, and the only other is about to go.
    if (shelf.mask(own) !== own)
      throw new CarryonError(
        'write-refused',
        `${entry.path} holds a secret or a private passage.`,
        'Take that out first.',
      );
    const described = registeredTags(library);
    const text = editPage(own, entry.path, { fields: { kind: entry.kind, title: entry.title } });
    const shared = save(library, library.entries.team, text, { name, described });
    shelf.remove(file);

    for (const other of entries.filter(({ id, scope }) => scope !== 'team' && id !== entry.id)) {
      if (!namedLinks(other).some((link) => follow(link, other) === follow(entry.id, other))) continue;
      const moved = (link: string) => (follow(link, other)?.id === entry.id ? shared.entry.id : link);
      const fields = { see: other.see?.map(moved), supersededBy: other.supersededBy && moved(other.supersededBy) };
      const holder = filed(library, other);
      holder.shelf.update(holder.file, (present = '') => editPage(present, other.path, { fields }));
    }
    const unshared = namedLinks(entry).filter((link) => follow(link, entry)?.scope !== 'team');
    if (unshared.length > 0) shared.remarks.push(`It links to ${unshared.join(', ')}, which the team does not have.`);
    return shared;
  });
}
