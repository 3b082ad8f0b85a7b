import { join } from 'node:path';
import type { Place, Spool } from '@carryon/core';
import type { Archive } from '@carryon/memory';
import type { Route } from '@carryon/memory/internal/team';
import { readGit } from '../system/git.ts';
import type { Home } from '../system/home.ts';
import { type Enrolment, readEnrolments, writeEnrolments } from './enrolments.ts';
import { serverKey } from './key.ts';
import { type Connect, Link } from './link.ts';

export interface TeamOptions {
  archive: Archive;
  spool: Spool;
  home: Home;
  connect: Connect;
  /** The server of every project, whatever is enrolled. */
  url?: string;
  env: NodeJS.ProcessEnv;
}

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
    return this.options.url !== undefined || readEnrolments(this.options.home).length > 0;
  }

  /** The server of `place`, or all of them. Enrolments are read each time, so joining takes effect in a live session. */
  links(place?: Place): Link[] {
    const { home, url } = this.options;
    if (url !== undefined) return [this.linkTo(url)];
    const all = readEnrolments(home);
    const urls = new Set(all.filter((each) => !place || covers(each, place)).map((each) => each.url));
    return [...urls].map((url) => {
      const enrolled = all.filter((each) => each.url === url);
      const admits = (place: Place) => enrolled.some((each) => covers(each, place));
      return this.linkTo(url, { projects: enrolled.map(({ project }) => project), admits });
    });
  }

  /** A server that takes the `selection` of projects, or all. It enrols nothing. */
  linkTo(url: string, selection: Pick<Route, 'projects' | 'admits'> = {}): Link {
    const { archive, spool, home, connect, env } = this.options;
    const route = { archive, spool, key: serverKey(url, env), ...selection };
    const link = this.#links.get(url) ?? new Link(url, route, connect, join(home.dataDir, `fault-${route.key}`));
    link.route = route;
    this.#links.set(url, link);
    return link;
  }

  async join({ project, worktree }: Place, url: string): Promise<void> {
    const isNamed = (await readGit(worktree, 'config', 'carryon.project')) !== undefined || undefined;
    this.leave({ project, worktree });
    writeEnrolments(this.options.home, [...readEnrolments(this.options.home), { project, worktree, isNamed, url }]);
  }

  /** False if it was not enrolled. */
  leave(place: Place): boolean {
    const all = readEnrolments(this.options.home);
    const others = all.filter((each) => !covers(each, place));
    if (others.length < all.length) writeEnrolments(this.options.home, others);
    return others.length < all.length;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#links.values()].map((link) => link.close()));
    this.#links.clear();
  }
}
