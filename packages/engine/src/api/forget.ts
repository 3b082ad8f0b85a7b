import { resolve } from 'node:path';
import { CarryonError, type Session } from '@carryon/core';
import { readWhen } from '@carryon/memory/internal';
import { findSession } from '../archive/sessions.ts';
import { withServers } from '../archive/with-servers.ts';
import { AutopilotRuns } from '../features/autopilot/runs.ts';
import { forgetBaton } from '../features/relay/offers.ts';
import { countHolders } from '../features/team/holders.ts';
import { forgetInKnowledge } from '../library/forget.ts';
import type { Services } from '../services/services.ts';
import { Leases } from '../system/leases.ts';
import { checkOptions } from './checks.ts';
import type { Context } from './context.ts';

/** What goes, or would go. `keptOn` names the servers that keep their copy, since the user has left them. */
export type Removal<What> = What & { keptOn: string[] };

export interface ForgetOptions<What> {
  /** Nothing is removed. */
  dryRun?: boolean;
  /** Asked first. If it says no, nothing is removed. */
  confirm?(removal: Removal<What>): Promise<boolean>;
}

export type Forgotten<What> = Removal<What> & { isDone: boolean };

export interface SomeSessions {
  sessions: Session[];
}

export interface SomeText {
  /** How many events, handoffs, entries and plans hold it. */
  items: number;
  /** There may be more, on a server that did not answer. */
  partial: boolean;
  /** The files in a checkout that hold it. They are the user's to change. */
  left: string[];
}

/** What is forgotten stays so, here and on teams' servers. The harnesses' own transcripts are never changed. */
export class ForgetApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  session(id: string, options: ForgetOptions<SomeSessions> = {}): Promise<Forgotten<SomeSessions>> {
    return this.context.changing(async (services) => {
      const session = await findSession(services, id).catch(() => findSession(withServers(services), id));
      if (session.author)
        throw new CarryonError('not-owner', `That session is ${session.author}'s.`, 'Only its owner can forget it.');
      const sessions = [session];
      return remove(services, { sessions }, sessions, options, () => services.archive.forgetSessions([session.id]));
    });
  }

  /** Every session so far of the project in `folder`. */
  project(
    folder = '.',
    options: ForgetOptions<SomeSessions & { worktree: string }> = {},
  ): Promise<Forgotten<SomeSessions & { worktree: string }>> {
    return this.context.changing(async (services) => {
      const { archive, places, shields } = services;
      const { project, worktree } = await places.of(resolve(this.context.cwd, folder));
      const everywhere = withServers(services, { project, worktree }).archive;
      const sessions = (await everywhere.store.sessions({ project })).filter(({ author }) => !author);
      for (const gap of everywhere.gaps()) this.context.warn(gap);
      return remove(services, { sessions, worktree }, sessions, options, async () => {
        await archive.forgetProject(project);
        new AutopilotRuns(shields.home).forget(project);
      });
    });
  }

  /** A text in any letter case or escaping, wherever it is or will be, in every project. */
  text(text: string, options: ForgetOptions<SomeText> = {}): Promise<Forgotten<SomeText>> {
    return this.context.changing(async (services) => {
      const { archive, shields } = services;
      const here = await this.context.placeIn(services);
      const { count, gaps } = await countHolders(services, text);
      for (const gap of gaps) this.context.warn(gap);
      const { changed, left } = await forgetInKnowledge(services, here, text, true);
      for (const path of left)
        this.context.warn(`It stays in the text or the name of ${path}, which is yours to change.`);
      const what = { items: count + changed.length, partial: gaps.length > 0, left };
      return remove(services, what, await archive.store.sessions(), options, async () => {
        await archive.forgetText(text);
        await forgetInKnowledge(services, here, text, false);
        await new AutopilotRuns(shields.home).remask((place) => archive.maskOf(place));
      });
    });
  }

  /** The sessions of every project that were last active before a span ago (`90d`) or a date. A live one stays. */
  olderThan(when: string, options: ForgetOptions<SomeSessions> = {}): Promise<Forgotten<SomeSessions>> {
    return this.context.changing(async (services) => {
      const { archive, now } = services;
      const { from: oldest } = await readWhen(when, now());
      const sessions: Session[] = [];
      for (const session of await archive.store.sessions()) {
        if (new Date(session.updatedAt) >= oldest) continue;
        const run = await archive.store.run(session.id);
        if (!run || !new Leases(services.shields.home).isLive(run)) sessions.push(session);
      }
      return remove(services, { sessions }, sessions, options, () => archive.expire(sessions));
    });
  }

  /** Makes the next start in this worktree fresh. Nothing is deleted. */
  async baton(): Promise<{ worktree: string; freshAt?: string }> {
    const { worktree, freshAt } = await this.context.changing((services) => forgetBaton(services, this.context.cwd));
    return { worktree, freshAt };
  }
}

/** `among` are the sessions that `act` may touch. */
async function remove<What>(
  { team }: Services,
  what: What,
  among: Session[],
  options: ForgetOptions<What>,
  act: () => Promise<unknown>,
): Promise<Forgotten<What>> {
  checkOptions(options, 'dryRun confirm');
  const { dryRun, confirm } = options;
  const removal = { ...what, keptOn: await team.leftWith(among) };
  const isDone = !dryRun && ((await confirm?.(removal)) ?? true);
  if (isDone) await act();
  return { ...removal, isDone };
}
