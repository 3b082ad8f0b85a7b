import { CarryonError, type Omission } from '@carryon/core';
import { fetchSessions } from '@carryon/memory/internal/team';
import { findSession, sessionAtHand } from '../archive/sessions.ts';
import { type TeamStatus, teamStatus } from '../features/team/status.ts';
import { writeHandoff } from '../handoffs/handoffs.ts';
import { loadLibrary } from '../library/load.ts';
import { scrubAll } from '../scrub/scrub.ts';
import { refuseRepositoryChoice } from '../servers/repository-choice.ts';
import type { BinaryConsent } from '../sharing/public-patch.ts';
import { listPublished, publishHandoff, publishNote, type SharedItem, serverOf, withdraw } from '../sharing/publish.ts';
import type { Context } from './context.ts';
import type { Progress } from './data.ts';
import { noBinaries } from './handoffs.ts';

/** How much was new to where it went. */
export interface Sent {
  sessions: number;
  events: number;
}

export interface Joined extends Partial<Sent> {
  project: string;
  worktree: string;
  server: string;
  tenant: string;
  member: string;
}

const sum = (all: Sent[]): Sent => ({
  sessions: all.reduce((total, { sessions }) => total + sessions, 0),
  events: all.reduce((total, { events }) => total + events, 0),
});

/** Progress is in sessions. All of it needs the option `connectToTeam`. */
export class TeamApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /** Enrols this project. Its sessions, past and future, go to the server and stay private there. `url` is saved as it is. */
  join(url: string, onProgress?: Progress): Promise<Joined> {
    return this.context.withStore(this.#ownStore, async (services) => {
      const { team, archive } = services;
      const { project, worktree } = await this.context.placeIn(services);
      const place = { project, worktree };
      if (await archive.excludes(place))
        throw new CarryonError(
          'excluded',
          'This project is excluded from the archive.',
          'Take it out of memory.exclude.',
        );
      const { name: server, tenant, member } = await team.join(place, url);
      await scrubAll(services);
      const sent = await team.links(place)[0]?.drain({ everything: true, onProgress });
      return { ...place, server, tenant, member, ...sent };
    });
  }

  /** Sends no more of this project. What the server has stays there. False if it was not enrolled. */
  leave(): Promise<boolean> {
    return this.context.withStore(this.#ownStore, async (services) =>
      services.team.leave(await this.context.placeIn(services)),
    );
  }

  /** Undefined if this project is not enrolled. */
  async status(): Promise<TeamStatus | undefined> {
    const { services, place } = await this.context.open();
    return teamStatus(services, place);
  }

  /**
   * Sends what is waiting for every server, or only for the one `here`. With `everything`, each session is checked
   * again. Undefined if there is no such server.
   */
  async sync(options: { here?: boolean; everything?: boolean; onProgress?: Progress } = {}): Promise<Sent | undefined> {
    const { here, everything, onProgress } = options;
    const services = await this.context.services();
    const links = services.team.links(here ? await this.context.placeIn(services) : undefined);
    if (links.length === 0) return undefined;
    // Sessions ask for the one here, and see to the masking themselves.
    if (!here) await scrubAll(services, () => ({ isThorough: everything }));
    const drains = links.map((link) => link.drain({ everything, onProgress }));
    // One server's failure does not cut the others short.
    await Promise.allSettled(drains);
    return sum(await Promise.all(drains));
  }

  /** Copies the user's whole archive to their servers, or from them to this machine's own store. */
  async copy(to: 'server' | 'machine', onProgress?: Progress): Promise<Sent> {
    const url = this.context.resources.env.CARRYON_DATABASE_URL || undefined;
    // What is still in that server's spool belongs in the copy.
    if (url && to === 'machine') await (await this.context.services()).team.linkTo(url).drain();
    return this.context.withStore({ ...this.#ownStore, url }, async (services) => {
      const links = services.team.links();
      const remedy = "Set CARRYON_DATABASE_URL to a member's login, or run `carryon team join`.";
      if (links.length === 0) throw new CarryonError('usage', 'No server is named.', remedy);
      if (to === 'server') await scrubAll(services);
      const copied: Sent[] = [];
      for (const link of links) {
        copied.push(
          to === 'server'
            ? await link.drain({ everything: true, onProgress })
            : await fetchSessions(link.route, await link.server(), { onProgress }),
        );
      }
      return sum(copied);
    });
  }

  /** Shares a handoff as it is now, with its patch. Its session stays private. */
  async shareHandoff(session?: string, binaries: BinaryConsent = noBinaries) {
    const { services, place } = await this.context.open();
    const sessionId = await sessionAtHand(services, place, session);
    const handoff = sessionId && (await writeHandoff(services, sessionId, 'request'));
    if (!handoff) throw new CarryonError('nothing-to-hand-off', 'No session has done any work here.', 'Name one.');
    const { project, worktree } = await findSession(services, sessionId);
    const omitted: Omission[] = await publishHandoff(services, handoff, { project, worktree }, binaries);
    return { sessionId, omitted };
  }

  /** Shares an entry as it is now, without putting it in the repository. */
  async shareNote(id: string): Promise<{ name: string; title: string }> {
    const { services, place } = await this.context.open();
    const library = await (await loadLibrary()).openLibrary(services, place);
    const { name, title, kind, status, tags, body } = (await import('@carryon/memory/knowledge')).findEntry(
      library,
      id,
    );
    const text = `# ${title}\n\n${[kind, status, ...tags].join(', ')}\n\n${body}`;
    await publishNote(services, place, { name, title, text });
    return { name, title };
  }

  /** Lets the team read all of the user's sessions of this project, past and future, unless `confirm` says no. */
  async shareSessions(confirm?: (what: { tenant: string; sessions: number }) => Promise<boolean>) {
    const { services, place } = await this.context.open();
    await scrubAll(services);
    const server = await serverOf(services, place);
    const what = { tenant: server.tenant, sessions: (await server.store.sessions({ project: place.project })).length };
    const shared = (await confirm?.(what)) ?? true;
    if (shared) await server.shareProject(place.project, true);
    return { shared, ...what };
  }

  async unshareSessions(): Promise<void> {
    const { services, place } = await this.context.open();
    await (await serverOf(services, place, { sendFirst: false })).shareProject(place.project, false);
  }

  async unshare(kind: SharedItem['kind'], name: string): Promise<SharedItem> {
    const { services, place } = await this.context.open();
    return withdraw(services, place, kind, name);
  }

  /** This project's shared handoffs and notes, the latest first. */
  async list(): Promise<SharedItem[]> {
    const { services, place } = await this.context.open();
    await serverOf(services, place, { sendFirst: false });
    return listPublished(services, place);
  }

  /** Rejects if it is the repository, and not the user, that names the server. Every connection of carryon's asks this. */
  async checkChoiceOfServer(): Promise<void> {
    const { resources, cwd } = this.context;
    await refuseRepositoryChoice((await resources.harnesses()).harnesses, resources.env, cwd);
  }

  /** Enrolment is about the user's own store, whatever CARRYON_DATABASE_URL says for now. */
  get #ownStore() {
    return { storeFile: this.context.resources.home.localFile };
  }
}
