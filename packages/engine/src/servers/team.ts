import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { CarryonError, type Place, type Session, type Spool, type Store, type TeamServer } from '@carryon/core';
import type { Archive } from '@carryon/memory';
import { replaceFile } from '@carryon/memory/internal';
import type { Route } from '@carryon/memory/internal/team';
import { fileNameFor, readSmallFile } from '../system/files.ts';
import { readGit } from '../system/git.ts';
import type { Home } from '../system/home.ts';
import { serverHost, serverKey } from '../system/server-key.ts';
import { type Enrolment, readEnrolments, writeEnrolments } from './enrolments.ts';
import { type Connect, Link } from './link.ts';
import { Rechecks } from './rechecks.ts';
import { heldTo, type Tenancy } from './tenancy.ts';

export interface TeamOptions extends Pick<Route, 'shownName'> {
  archive: Archive;
  store: Store;
  home: Home;
  connect: Connect;
  /** The server of every project, whatever is enrolled. */
  url?: string;
  env: NodeJS.ProcessEnv;
}

const isSpool = (store: Store): store is Spool => 'unsent' in store;

const covers = ({ project, worktree, isNamed }: Enrolment, place: Place) =>
  project === place.project && (!isNamed || worktree === place.worktree);

/**
 * Which projects go to which server. Everything is written to the local store first, and sent on from there, so no
 * session ever waits for a server or loses anything to one.
 */
export class Team {
  readonly #links = new Map<string, Link>();

  constructor(private readonly options: TeamOptions) {}

  hasServers(): boolean {
    return this.options.url !== undefined || readEnrolments(this.options.home).projects.length > 0;
  }

  /** The server of `place`, or all of them. Enrolments are read each time, so joining takes effect in a live session. */
  links(place?: Place): Link[] {
    const { home, url } = this.options;
    if (url !== undefined) return [this.linkTo(url)];
    const all = readEnrolments(home).projects;
    const links = all
      .filter((each) => !place || covers(each, place))
      .map(({ url, tenant }) => {
        const isAlike = (each: Enrolment) => each.url === url && each.tenant === tenant;
        const enrolled = all.filter(isAlike);
        const admits = (place: Place) => enrolled.some((each) => covers(each, place));
        const settle = (tenant: string) =>
          writeEnrolments(home, {
            projects: readEnrolments(home).projects.map((each) => (isAlike(each) ? { ...each, tenant } : each)),
          });
        return this.#link(url, { projects: enrolled.map(({ project }) => project), admits }, { tenant, settle });
      });
    return [...new Set(links)];
  }

  /** A server that takes every project, and enrols none. It is held to the tenant that it had at the first contact. */
  linkTo(url: string): Link {
    const file = this.#tenantFile(url);
    const settle = (tenant: string) => replaceFile(file, tenant, { mode: 0o600 });
    return this.#link(url, {}, { tenant: readSmallFile(file), settle });
  }

  /** Enrols a project with the tenant that the login now belongs to. */
  async join(place: Place, url: string): Promise<Pick<TeamServer, 'name' | 'tenant' | 'member'>> {
    const { home, connect } = this.options;
    const { project, worktree } = place;
    const server = await connect(url, new AbortController().signal);
    await server.close();
    const { tenant } = server;
    const isNamed = (await readGit(worktree, 'config', 'carryon.project')) !== undefined || undefined;
    this.leave(place);
    const { projects, left } = readEnrolments(home);
    const key = this.#keyOf(url);
    writeEnrolments(home, {
      projects: [...projects, { project, worktree, isNamed, url, tenant }],
      left: left.filter((each) => each.project !== project || each.key !== key),
    });
    rmSync(this.#tenantFile(url), { force: true });
    return server;
  }

  /** False if it was not enrolled. */
  leave(place: Place): boolean {
    const { home, env } = this.options;
    const { projects, left } = readEnrolments(home);
    const leaving = projects.filter((each) => covers(each, place));
    if (leaving.length === 0) return false;
    const departures = leaving.map(({ project, url }) => ({
      project,
      key: this.#keyOf(url),
      server: serverHost(url, env),
    }));
    writeEnrolments(home, {
      projects: projects.filter((each) => !leaving.includes(each)),
      left: [...left, ...departures],
    });
    return true;
  }

  /** The servers that were sent any of these sessions, and that will not hear if they are forgotten. */
  async leftWith(sessions: Pick<Session, 'id' | 'project'>[]): Promise<string[]> {
    const { home, url } = this.options;
    if (url !== undefined) return [];
    const { projects, left } = readEnrolments(home);
    const servers = new Set<string>();
    for (const { project, key, server } of left) {
      if (projects.some((each) => this.#keyOf(each.url) === key)) continue;
      const unsent = new Set(
        (await this.#spool.unsent(key, [project])).flatMap(({ sessionId, sent }) => (sent ? [] : sessionId)),
      );
      if (sessions.some((each) => each.project === project && !unsent.has(each.id))) servers.add(server);
    }
    return [...servers];
  }

  #link(url: string, selection: Pick<Route, 'projects' | 'admits'>, tenancy: Tenancy): Link {
    const { archive, home, connect, shownName } = this.options;
    const route = { archive, spool: this.#spool, shownName, key: this.#keyOf(url), ...selection };
    const id = JSON.stringify([url, tenancy.tenant]);
    const faultFile = join(home.dataDir, `fault-${fileNameFor(`${route.key} ${tenancy.tenant}`)}`);
    const rechecks = new Rechecks(join(home.dataDir, 'recheck', route.key));
    const link = this.#links.get(id) ?? new Link(url, route, heldTo(tenancy, connect), faultFile, rechecks);
    link.route = route;
    this.#links.set(id, link);
    return link;
  }

  get #spool(): Spool {
    const { store } = this.options;
    if (isSpool(store)) return store;
    const message = "This store keeps no record of what was sent, so it cannot be used with a team's server.";
    throw new CarryonError('store-unfit', message, 'Use the SQLite store, or give the server itself as the store.');
  }

  #keyOf(url: string): string {
    return serverKey(url, this.options.env);
  }

  #tenantFile(url: string): string {
    return join(this.options.home.dataDir, `tenant-${this.#keyOf(url)}`);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#links.values()].map((link) => link.close()));
    this.#links.clear();
  }
}
