import { isAbsolute } from 'node:path';
import type { Place, Session } from '@carryon/core';
import {
  type Archive,
  type Change,
  type Digest,
  digest,
  exportJsonLines,
  exportMarkdown,
  fixes,
  how,
  lookUp,
  type PastError,
  type Recipe,
  reject,
  type Selection,
  timeline,
} from '@carryon/memory';
import { selectedSessions, shortPath } from '@carryon/memory/internal';
import { asHistory, type Line, recordRecall, rejectionLines } from '../archive/quoting.ts';
import { findSession, isImported, isListed, storedCurrentSession } from '../archive/sessions.ts';
import { catchUpUnended } from '../archive/unended.ts';
import type { History } from '../archive/with-servers.ts';
import { type Filters, select } from '../features/recall/filters.ts';
import { findAnywhere, type SearchKind, type SearchResult } from '../features/recall/find.ts';
import { changeLine, digestLines, errorLine, recipeLine } from '../features/recall/lines.ts';
import type { Shown, ShowOptions } from '../features/recall/show.ts';
import type { Stats } from '../features/recall/stats.ts';
import type { Why } from '../features/recall/why.ts';
import { checkoutOf, listProjects, type Project } from '../library/projects.ts';
import type { Services } from '../services/services.ts';
import { Leases } from '../system/leases.ts';
import { unlessReadOnly } from '../system/sandbox.ts';
import { checkOptions, checkText } from './checks.ts';
import type { Context } from './context.ts';

export interface Limited extends Filters {
  limit?: number;
}

export interface SearchRequest extends Limited {
  kinds?: readonly SearchKind[];
  /** Only calls to this tool, and their results. */
  tool?: string;
  /** Only calls that read or changed this file, and their results. */
  file?: string;
  offset?: number;
  /** Near-duplicates are hits of their own. */
  duplicates?: boolean;
  /** The embedder is left out. */
  keywords?: boolean;
}

/** An answer as data, and as lines for a reader. `rejected` says what of it the user has marked as no longer right. */
export type Told<Data> = Data & { lines: Line[]; rejected?: string[] };

export interface TitledSession extends Session {
  /** If it began with no request of its own, as after a relay: the title of the work that it carries on. */
  continues?: string;
}

const FILTERS = 'all project session harness since until';

/** Every answer is masked. With no filter, a question is about this project. */
export class HistoryApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Searches sessions, notes and plans. `partial` says that a team's server did not answer. */
  search(query: string, request: SearchRequest = {}): Promise<SearchResult & { partial: boolean }> {
    checkText(query, 'The query');
    checkOptions(request, `${FILTERS} limit kinds tool file offset duplicates keywords`);
    const { kinds, tool, file, limit, offset, duplicates, keywords, ...filters } = request;
    return this.#selecting(filters, async (services, selection, place) => {
      const embedder = keywords ? undefined : services.embedder;
      const options = { ...selection, kinds, tool, file, limit, offset, embedder, collapse: !duplicates };
      const found = await findAnywhere(services, place, query, options);
      const gaps = services.archive.gaps();
      for (const warning of found.warnings) if (!gaps.includes(warning)) this.context.warn(warning);
      return { ...found, partial: gaps.length > 0 };
    });
  }

  /** An event, a note, a plan or a session whole, by its id or the start of that, in any project. */
  show(id: string, options: ShowOptions = {}): Promise<Shown> {
    return this.context.reading(true, async (services) =>
      (await import('../features/recall/show.ts')).show(services, () => this.context.placeIn(services), id, options),
    );
  }

  /** The session and the request behind `FILE`, `FILE:LINE`, `FILE:FIRST-LAST` or a commit. */
  why(target: string, { limit, ...filters }: Limited = {}): Promise<Told<Why>> {
    return this.#selecting(filters, async (services, selection, place) => {
      const { why } = await import('../features/recall/why.ts');
      const { whyLines } = await import('../features/recall/why-lines.ts');
      const found = await why(services, target, { cwd: this.context.cwd, place, selection });
      return told(services, found, whyLines(found, limit));
    });
  }

  /** What got past an error before, or with none the errors that keep coming back. */
  fixes(error?: string, { limit, ...filters }: Limited = {}): Promise<Told<{ errors: PastError[] }>> {
    return this.#selecting(filters, async (services, selection) => {
      const errors = await fixes(services.archive, { ...selection, error, limit });
      const lines = errors.map((each) => errorLine(each, { withProject: !selection.project }));
      return told(services, { errors }, lines);
    });
  }

  /** The commands that have worked for a task. */
  how(task: string, { limit, ...filters }: Limited = {}): Promise<Told<{ commands: Recipe[] }>> {
    return this.#selecting(filters, async (services, selection) => {
      const commands = await how(services.archive, task, { ...selection, limit });
      const lines = commands.map((each) => recipeLine(each, { withProject: !selection.project }));
      return told(services, { commands }, lines);
    });
  }

  /** Which sessions changed a file, or any file, and for which request. The latest come first. With `:LINE`, it is `why`. */
  async timeline(path?: string, { limit, ...filters }: Limited = {}): Promise<Told<{ changes: Change[] } | Why>> {
    if (path && (await import('../features/recall/why.ts')).AT_LINE.test(path))
      return this.why(path, { limit, ...filters });
    return this.#selecting(filters, async (services, selection, { worktree }) => {
      // The same file has another full path in each clone and worktree.
      const file = path && isAbsolute(path) ? shortPath(path, worktree) : path;
      const changes = await timeline(services.archive, { ...selection, file, limit });
      return told(services, { changes }, changes.map(changeLine));
    });
  }

  /** What recent sessions were asked, what came of it and what is still open. With `since`, all of them by default. */
  digest({ limit, ...filters }: Limited = {}): Promise<Told<Digest>> {
    return this.#selecting(filters, async (services, selection, place) => {
      const most = limit ?? (selection.since && Number.POSITIVE_INFINITY);
      const found = await digest(services.archive, place, most, selection);
      return told(services, found, digestLines(found, { withProject: !selection.project }));
    });
  }

  /** The latest first, without those in which nothing happened. `imported` ones come from no harness that is known. */
  sessions({ limit, ...filters }: Limited = {}): Promise<(TitledSession & { imported?: true })[]> {
    return this.#selecting(filters, async ({ archive, harnesses }, selection) => {
      const local = await this.context.services();
      const found: (TitledSession & { imported?: true })[] = [];
      for (const session of await selectedSessions(archive, selection)) {
        if (found.length === limit) break;
        if (await isListed(archive.store, harnesses, session))
          found.push({ ...(await titled(local, session)), imported: isImported(harnesses, session) || undefined });
      }
      return found;
    });
  }

  /** One of this machine's sessions, by its id or the start of that. */
  async session(id: string): Promise<TitledSession> {
    const services = await this.context.services();
    return titled(services, await findSession(services, id));
  }

  /** This project, and the others that have sessions, entries or plans on this machine. The latest active come first. */
  async projects(): Promise<Project[]> {
    const { services, place } = await this.context.open();
    return listProjects(services, place);
  }

  /** Where the files are of the project with this id, for `in`: here, or else in its latest checkout that still exists. */
  async checkout(project: string): Promise<Place | undefined> {
    const { services, place } = await this.context.open();
    return project === place.project ? place : checkoutOf(services, project);
  }

  /** What this machine's archive holds, by project, and what it has lately given to agents. */
  async stats(filters: Filters = {}): Promise<Stats> {
    const { services, place } = await this.context.open();
    const { selection } = await select(services, this.context.cwd, { ...filters, all: true }, place);
    return (await import('../features/recall/stats.ts')).stats(services, selection);
  }

  /** Marks an event or a session as no longer right, and gives its whole id. With no `reason`, takes that back. */
  reject(id: string, reason?: string): Promise<string> {
    return this.context.reading(true, async ({ archive }) => {
      const target = await lookUp(archive.store, id);
      await reject(archive, target, reason);
      return target.id;
    });
  }

  /** Gives `write` the user's own sessions as text, and says how many they were. JSON Lines import again whole. */
  export(
    write: (text: AsyncIterable<string>) => Promise<void>,
    { format = 'jsonl', ...filters }: Filters & { format?: 'jsonl' | 'markdown' } = {},
  ): Promise<number> {
    return this.#selecting(filters, async ({ archive }, selection) => {
      const sessions = (await selectedSessions(archive, selection))
        .filter(({ author }) => !author)
        .sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.id.localeCompare(b.id));
      await write((format === 'jsonl' ? exportJsonLines : exportMarkdown)(archive, sessions));
      return sessions.length;
    });
  }

  /**
   * Readies stored text for whoever asked. For a session, which is by default the one that this process was started
   * from, it is labelled as history and leaves a receipt that names the `ids`. For a person it stays as it is.
   */
  async quote(text: string, ids: string[], session?: string): Promise<string> {
    const to = session ?? (await storedCurrentSession(await this.context.services()));
    if (!to) return text;
    await recordRecall(await this.context.services(), { to, occasion: 'tool', ids }, text).catch(unlessReadOnly);
    return asHistory(text);
  }

  /** This machine's archive itself, for what the other methods do not cover. Pass what you read to its `masked`. */
  async archive(): Promise<Archive> {
    return (await this.context.services()).archive;
  }

  #selecting<T>(filters: Filters, read: (history: History, selection: Selection, place: Place) => Promise<T>) {
    checkOptions(filters, `${FILTERS} limit`);
    const { all, project, session } = filters;
    const isWide = all || project !== undefined || session !== undefined;
    return this.context.reading(isWide, async (history) => {
      const here = project === undefined ? await this.context.placeIn(history) : undefined;
      const local = await this.context.services();
      const leases = new Leases(local.shields.home);
      await catchUpUnended(local, isWide ? undefined : here?.worktree, (run) => !leases.isLive(run));
      const { selection, place } = await select(history, this.context.cwd, filters, here);
      return read(history, selection, place);
    });
  }
}

async function titled(services: Services, session: Session): Promise<TitledSession> {
  const continues = await (await import('../handoffs/lineage.ts')).inheritedTitle(services, session);
  return services.archive.masked({ ...session, ...(continues && { continues }) }, session);
}

async function told<Data>(history: History, data: Data, lines: Line[]): Promise<Told<Data>> {
  const rejected = (await rejectionLines(history, lines)).map(({ text }) => text);
  return { ...data, lines, ...(rejected.length > 0 && { rejected }) };
}
