import {
  type Entry,
  earlierVersions,
  type Finding,
  findEntry,
  graphOf,
  type HealthReview,
  type Kind,
  listEntries,
  previewFix,
  registeredTags,
  registerTag,
  reviewHealth,
  reviewTopic,
  type Saved,
  SCOPES,
  type Scope,
  type Status,
  scopeOf,
  shareEntry,
  supersedeEntry,
  tagsOf,
} from '@carryon/memory/internal/knowledge';
import {
  changeEntry,
  composeEntry,
  type EntryChange,
  type EntryContent,
  tagsIn,
  type Writer,
} from '../features/knowledge/compose.ts';
import { citation, type Recorded, type RecordRequest, record } from '../features/knowledge/record.ts';
import { reviewOptions } from '../features/knowledge/review.ts';
import { allLibraries } from '../library/library.ts';
import { entryText } from '../library/views.ts';
import { checkOptions } from './checks.ts';
import type { Context } from './context.ts';
import { libraryOf } from './library.ts';

export interface EntryFilter {
  kind?: Kind;
  status?: Status;
  scope?: Scope;
  /** Only those with all these tags. */
  tags?: string[];
  /** Of every project. */
  all?: boolean;
}

export interface TagUse {
  tag: string;
  entries: number;
  registered: boolean;
  description?: string;
}

export interface TopicEntry extends Pick<Entry, 'id' | 'title' | 'status' | 'updated'> {
  summary: string;
  /** What a reader should check. */
  questions: string[];
}

export interface Mend {
  what: string;
  diff: string;
}

const CONTENT = 'title text source editor status tags see ref pin';

/** An `id` may also be an entry's name, its title or `ADR-7`. All that is written is masked first. */
export class NotesApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** The latest first, without their bodies. `problems` names the files that cannot be read. */
  async list(filter: EntryFilter = {}): Promise<{ entries: Omit<Entry, 'body'>[]; problems: string[] }> {
    const { kind, status, scope, tags = [], all } = filter;
    const { library: here, services, place } = await libraryOf(this.context);
    const scopes = scope ? [scope] : SCOPES;
    const listed = (all ? await allLibraries(services, place) : [here]).map((library, index) =>
      listEntries(library, index === 0 ? scopes : scopes.filter((each) => each !== 'global')),
    );
    const wanted = tags.flatMap(tagsOf);
    const entries = listed
      .flatMap((each) => each.entries)
      .filter((entry) => entry.kind === (kind ?? entry.kind) && entry.status === (status ?? entry.status))
      .filter((entry) => wanted.every((each) => entry.tags.includes(each)))
      .sort((a, b) => b.updated.localeCompare(a.updated))
      .map(({ body, ...entry }) => entry);
    return { entries, problems: listed.flatMap((each) => each.problems) };
  }

  /** An entry whole, with the paths of its earlier versions. */
  async show(id: string): Promise<{ entry: Entry; versions: string[]; text: string }> {
    const { library } = await libraryOf(this.context);
    const entry = findEntry(library, id);
    return { entry, versions: earlierVersions(library, entry), text: entryText(entry) };
  }

  /** The entries that link to this one, or that it links to. */
  async linked(id: string): Promise<Entry[]> {
    const { library } = await libraryOf(this.context);
    const { entries } = listEntries(library);
    const wanted = findEntry(library, id).id;
    const found = entries.find((entry) => entry.id === wanted);
    return [...((found && graphOf(library, entries).neighbours.get(found)) ?? [])];
  }

  /** The id of the entry that each of this one's links leads to, by the target as it is written. */
  async targets(id: string): Promise<Record<string, string>> {
    const { library } = await libraryOf(this.context);
    const { entries } = listEntries(library);
    const wanted = findEntry(library, id).id;
    const [, targets = []] = [...graphOf(library, entries).targets].find(([entry]) => entry.id === wanted) ?? [];
    return Object.fromEntries([...targets].map(([target, entry]) => [target, entry.id]));
  }

  /** By default a personal note. */
  async create({ scope = 'personal', ...content }: EntryContent & { kind?: Kind; scope?: Scope }): Promise<Saved> {
    checkOptions(content, `${CONTENT} kind scope`);
    return composeEntry(await this.#writer(), scope, content);
  }

  async edit(id: string, change: EntryChange): Promise<Saved> {
    checkOptions(change, `${CONTENT} untag checked`);
    return changeEntry(await this.#writer(), id, change);
  }

  /** Puts another entry in the place of one: that with the id `by`, or a new one of the same kind and scope. */
  async supersede(id: string, by: string | EntryContent): Promise<{ entry: Entry; successor: Entry }> {
    const writer = await this.#writer();
    const old = findEntry(writer.library, id);
    const compose = ({ title, source, tags = [], ...content }: EntryContent) =>
      composeEntry(writer, scopeOf(old), {
        ...content,
        source,
        kind: old.kind,
        // A file has a title of its own.
        title: title ?? (source === undefined ? old.title : undefined),
        tags: [...old.tags, ...tags],
      });
    const successor = typeof by === 'string' ? findEntry(writer.library, by) : (await compose(by)).entry;
    return { entry: (await supersedeEntry(writer.library, old, successor)).entry, successor };
  }

  /** Moves an entry into the repository, for the team. */
  async share(id: string): Promise<Saved> {
    const { library } = await libraryOf(this.context);
    return shareEntry(library, findEntry(library, id));
  }

  /** Keeps a lesson, unless an entry may cover it already. Then nothing is written: choose `update` or `new`. */
  async record(lesson: RecordRequest): Promise<Recorded> {
    const { library, cwd, session } = await this.#writer();
    const ref = lesson.ref?.map((path) => citation(library, cwd, path));
    return record(library, { session, ...lesson, tags: tagsIn(library, lesson.tags), ref });
  }

  async tags(scope?: Scope): Promise<TagUse[]> {
    const { library } = await libraryOf(this.context);
    const registry = registeredTags(library, scope);
    const counts = new Map([...registry.keys()].map((tag) => [tag, 0]));
    for (const tag of listEntries(library, scope && [scope]).entries.flatMap((entry) => entry.tags))
      counts.set(tag, (counts.get(tag) ?? 0) + 1);
    return [...counts]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([tag, entries]) => ({ tag, entries, registered: registry.has(tag), description: registry.get(tag) }));
  }

  async addTag(name: string, description = '', scope: Scope = 'personal'): Promise<{ tag: string; remarks: string[] }> {
    return registerTag((await libraryOf(this.context)).library, scope, name, description);
  }

  /** What is wrong with the entries. It changes nothing. */
  async review(): Promise<HealthReview> {
    const { library, services } = await libraryOf(this.context);
    return reviewHealth(library, reviewOptions(services, library));
  }

  /** The entries on one topic, each with what should be checked. */
  async reviewTopic(topic: string): Promise<TopicEntry[]> {
    const { library, services } = await libraryOf(this.context);
    return reviewTopic(library, topic, reviewOptions(services, library));
  }

  /** Makes each change that needs no judgement, if `confirm` agrees to it. `left` are the findings that do need some. */
  async mend(
    confirm: (mend: Mend) => Promise<boolean>,
  ): Promise<{ changes: (Mend & { applied: boolean })[]; left: Finding[] }> {
    const { library, services } = await libraryOf(this.context);
    const { findings } = await reviewHealth(library, reviewOptions(services, library));
    const changes = [];
    for (const fix of findings.flatMap(({ fixes = [] }) => fixes)) {
      const preview = previewFix(library, fix);
      if (!preview) continue;
      const mend = { what: fix.what, diff: preview.diff };
      const applied = await confirm(mend);
      if (applied) await preview.apply();
      changes.push({ ...mend, applied });
    }
    return { changes, left: findings.filter(({ fixes = [] }) => fixes.length === 0) };
  }

  async #writer(): Promise<Writer> {
    const { library } = await libraryOf(this.context);
    return { library, cwd: this.context.cwd, session: await this.context.currentSession() };
  }
}
