import { CarryonError } from '@carryon/core';
import {
  addEntry,
  draftEntry,
  type Entry,
  editPage,
  findEntry,
  interpret,
  type Kind,
  type Library,
  linkTo,
  locateEntry,
  parsePage,
  replaceEntry,
  reviseEntry,
  type Saved,
  type Scope,
  type Status,
  splitPage,
  tagsOf,
} from '@carryon/memory/internal/knowledge';
import { type Editor, saveEdited } from '../../library/editor.ts';
import { citation } from './record.ts';

/** What an entry is to hold. Lists add to what it has. */
export interface EntryContent {
  title?: string;
  /** Markdown, which may have front matter. Without it, the `editor` is asked. */
  text?: string;
  /** The file that the text came from, for errors to name. */
  source?: string;
  editor?: Editor;
  status?: Status;
  /** Commas join several. */
  tags?: string[];
  /** The ids of related entries. */
  see?: string[];
  /** Files and URLs that it rests on. */
  ref?: string[];
  /** Every session is told of it first. */
  pin?: boolean;
}

export interface EntryChange extends EntryContent {
  untag?: string[];
  /** It is only dated today, as it is still true. */
  checked?: boolean;
}

/** Who is writing, and from where. */
export interface Writer {
  library: Library;
  cwd: string;
  session?: string;
}

const UNTITLED = 'Untitled';

const usageError = (message: string, remedy: string) => new CarryonError('usage', message, remedy);

/** Masked first: a secret that had been made into a tag would no longer be recognised. */
export const tagsIn = ({ options }: Library, typed: string[] = []) =>
  typed.flatMap((text) => tagsOf(`${options.mask(text, false)},`));

/** The front matter that `content` gives, on top of what an entry has. */
function fieldsFor(
  { library, cwd }: Writer,
  content: EntryContent,
  entry: Pick<Entry, 'scope' | 'tags' | 'see' | 'ref'>,
) {
  const { title, status, tags, see, ref, pin } = content;
  const joined = (present: string[] = [], added: string[]) => [...new Set([...present, ...added])];
  const links = see?.map((id) => {
    const other = findEntry(library, id);
    if (entry.scope !== 'team' || other.scope === 'team') return linkTo(other, entry);
    throw usageError(`The team does not have ${other.id}.`, 'Use `carryon note share` on it first.');
  });
  const cited = ref?.map((path) => citation(library, cwd, path));
  return {
    ...(title && { title }),
    ...(status && { status }),
    ...(tags && { tags: joined(entry.tags, tagsIn(library, tags)) }),
    ...(links && { see: joined(entry.see, links) }),
    ...(cited && { ref: joined(entry.ref, cited) }),
    ...(pin !== undefined && { pinned: pin || undefined }),
  };
}

/** Makes an entry, from its kind's template or from the text that is given. */
export async function composeEntry(
  writer: Writer,
  scope: Scope,
  content: EntryContent & { kind?: Kind },
): Promise<Saved> {
  const { library, session } = writer;
  const { text: given, source: name = 'The text' } = content;
  const read = (text: string) => interpret(parsePage(text, name), `${UNTITLED}.md`, library.now()).entry;
  const { kind = 'note', title = given === undefined ? UNTITLED : read(given).title } = content;
  const hasMatter = given !== undefined && splitPage(given).matter !== undefined;
  const { created, updated } = read(given ?? '');
  const draft = draftEntry(library, { kind, title, created, updated, session, body: hasMatter ? '' : given });

  // A file's own front matter stays as it is, and gains the fields that it lacks.
  const own = hasMatter ? parsePage(given, name).fields : {};
  const lacking = Object.entries(parsePage(draft, name).fields).filter(([field]) => !Object.hasOwn(own, field));
  const base = hasMatter ? editPage(given, name, { fields: Object.fromEntries(lacking) }) : draft;
  const fields = { ...fieldsFor(writer, content, { ...read(base), scope }), ...(content.kind && { kind }) };
  const text = editPage(base, name, { fields });

  const save = (final: string) => {
    if (read(final).title === UNTITLED) throw usageError('The entry has no title.', 'Say in a line what it is about.');
    return addEntry(library, scope, final);
  };
  return given === undefined ? saveEdited(library, content.editor, text, save) : save(text);
}

/** With nothing to change, the whole file goes to the editor. */
export async function changeEntry(writer: Writer, id: string, { editor, ...change }: EntryChange): Promise<Saved> {
  const { library } = writer;
  const filed = locateEntry(library, id);
  const before = filed.shelf.read(filed.file);
  const replace = (text: string) => replaceEntry(library, filed, text, before);
  if (Object.values(change).every((value) => value === undefined)) return saveEdited(library, editor, before, replace);

  const { text: given, title, untag } = change;
  if ([given, title].some((text) => text?.trim() === ''))
    throw usageError('The new title or text is empty.', 'To remove an entry, delete its file.');
  const isWhole = given !== undefined && splitPage(given).matter !== undefined;
  const entry = isWhole ? (await replace(given)).entry : findEntry(library, id);
  const unwanted = tagsIn(library, untag);
  return reviseEntry(library, entry, (present) => {
    const tags = present.tags.filter((tag) => !unwanted.includes(tag));
    const fields = { ...(untag && { tags }), ...fieldsFor(writer, change, { ...present, tags }) };
    return { fields, body: isWhole ? undefined : given };
  });
}
