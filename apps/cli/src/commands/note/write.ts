import { citation, describeRecorded, type RecordRequest, record } from '@carryon/engine/internal/knowledge';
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
  registerTag,
  replaceEntry,
  reviseEntry,
  type Saved,
  type Scope,
  type Status,
  scopeOf,
  shareEntry,
  splitPage,
  supersedeEntry,
  tagsOf,
} from '@carryon/memory/internal/knowledge';
import { usageError } from '../../arguments.ts';
import { givenText, inEditor } from '../../editor.ts';
import { currentSession } from '../../harnesses.ts';
import { withLibrary } from '../../library.ts';
import { remark, report } from '../../output.ts';

interface Content {
  title?: string;
  body?: string;
  file?: string;
  status?: Status;
  tag?: string[];
  see?: string[];
  ref?: string[];
  pin?: boolean;
  json?: boolean;
}

const UNTITLED = 'Untitled';

function reportSaved({ entry, remarks }: Saved, json: boolean | undefined, done: string): void {
  for (const text of remarks) remark(text);
  const commit = entry.scope === 'team' ? ' Commit it to share it.' : '';
  report(json, { entry, remarks }, () => `${done} ${entry.id}, in ${entry.path}.${commit}`);
}

/** Masked first: a secret that had been made into a tag would no longer be recognised. */
const tagsIn = ({ options }: Library, typed: string[] = []) =>
  typed.flatMap((text) => tagsOf(`${options.mask(text, false)},`));

/** The front matter that the flags give, on top of what an entry has. */
function fieldsFor(library: Library, flags: Content, entry: Pick<Entry, 'scope' | 'tags' | 'see' | 'ref'>) {
  const { title, status, tag, see, ref, pin } = flags;
  const joined = (present: string[] = [], added: string[]) => [...new Set([...present, ...added])];
  const links = see?.map((id) => {
    const other = findEntry(library, id);
    if (entry.scope !== 'team' || other.scope === 'team') return linkTo(other, entry);
    throw usageError(`The team does not have ${other.id}.`, 'Use `carryon note share` on it first.');
  });
  const cited = ref?.map((path) => citation(library, process.cwd(), path));
  return {
    ...(title && { title }),
    ...(status && { status }),
    ...(tag && { tags: joined(entry.tags, tagsIn(library, tag)) }),
    ...(links && { see: joined(entry.see, links) }),
    ...(cited && { ref: joined(entry.ref, cited) }),
    ...(pin !== undefined && { pinned: pin || undefined }),
  };
}

async function compose(library: Library, scope: Scope, flags: Content & { kind?: Kind }): Promise<Saved> {
  const name = flags.file ?? 'The text';
  const read = (text: string) => interpret(parsePage(text, name), `${UNTITLED}.md`, library.now()).entry;
  const given = await givenText(flags);
  const { kind = 'note', title = given === undefined ? UNTITLED : read(given).title } = flags;
  const hasMatter = given !== undefined && splitPage(given).matter !== undefined;
  const { created, updated } = read(given ?? '');
  const body = hasMatter ? '' : given;
  const draft = draftEntry(library, { kind, title, created, updated, session: await currentSession(), body });

  // A file's own front matter stays as it is, and gains the fields that it lacks.
  const own = hasMatter ? parsePage(given, name).fields : {};
  const lacking = Object.entries(parsePage(draft, name).fields).filter(([field]) => !Object.hasOwn(own, field));
  const base = hasMatter ? editPage(given, name, { fields: Object.fromEntries(lacking) }) : draft;
  const fields = { ...fieldsFor(library, flags, { ...read(base), scope }), ...(flags.kind && { kind }) };
  const text = editPage(base, name, { fields });

  const save = (final: string) => {
    if (read(final).title === UNTITLED) throw usageError('The entry has no title.', 'Say in a line what it is about.');
    return addEntry(library, scope, final);
  };
  return given === undefined ? inEditor(library, text, save) : save(text);
}

export function newEntry(flags: Content & { kind?: Kind; scope?: Scope }): Promise<void> {
  return withLibrary(async (library) =>
    reportSaved(await compose(library, flags.scope ?? 'personal', flags), flags.json, 'Wrote'),
  );
}

export function editEntry(id: string, { json, ...flags }: Content & { untag?: string[]; checked?: boolean }) {
  return withLibrary(async (library) => {
    const filed = locateEntry(library, id);
    const before = filed.shelf.read(filed.file);
    const replace = (text: string) => replaceEntry(library, filed, text, before);
    if (Object.keys(flags).length === 0) return reportSaved(await inEditor(library, before, replace), json, 'Saved');

    const given = await givenText(flags);
    if ([given, flags.title].some((text) => text?.trim() === ''))
      throw usageError('The new title or text is empty.', 'To remove an entry, delete its file.');
    const isWhole = given !== undefined && splitPage(given).matter !== undefined;
    const entry = isWhole ? (await replace(given)).entry : findEntry(library, id);
    const unwanted = tagsIn(library, flags.untag);
    const saved = await reviseEntry(library, entry, (present) => {
      const tags = present.tags.filter((tag) => !unwanted.includes(tag));
      const fields = { ...(flags.untag && { tags }), ...fieldsFor(library, flags, { ...present, tags }) };
      return { fields, body: isWhole ? undefined : given };
    });
    reportSaved(saved, json, 'Saved');
  });
}

export function supersede(id: string, successorId: string | undefined, flags: Content): Promise<void> {
  return withLibrary(async (library) => {
    const old = findEntry(library, id);
    const inherited = { kind: old.kind, title: flags.file === undefined ? old.title : undefined };
    const tag = [...old.tags, ...(flags.tag ?? [])];
    const successor =
      successorId === undefined
        ? (await compose(library, scopeOf(old), { ...inherited, ...flags, tag })).entry
        : findEntry(library, successorId);
    const { entry } = await supersedeEntry(library, old, successor);
    report(flags.json, { entry, successor }, () => `${successor.id} has taken the place of ${entry.id}.`);
  });
}

export function share(id: string, { json }: { json?: boolean }): Promise<void> {
  return withLibrary(async (library) =>
    reportSaved(await shareEntry(library, findEntry(library, id)), json, 'It is now'),
  );
}

export function recordLesson({ tag, ref, json, ...lesson }: RecordRequest & Pick<Content, 'tag' | 'json'>) {
  return withLibrary(async (library) => {
    const recorded = await record(library, {
      ...lesson,
      tags: tagsIn(library, tag),
      ref: ref?.map((path) => citation(library, process.cwd(), path)),
      session: await currentSession(),
    });
    report(json, recorded, () => describeRecorded(recorded, { update: '--update ID', new: '--new' }));
    if (recorded.outcome === 'similar') process.exitCode = 1;
  });
}

export function addTag(name: string, description: string, flags: { scope?: Scope; json?: boolean }): Promise<void> {
  const { scope = 'personal', json } = flags;
  return withLibrary(async (library) => {
    const { tag, remarks } = await registerTag(library, scope, name, description);
    for (const text of remarks) remark(text);
    report(json, { tag, scope, remarks }, () => `${tag} is in the ${scope} registry.`);
  });
}
