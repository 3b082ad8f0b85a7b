import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CarryonError, describeError, type Harness, type Place } from '@carryon/core';
import type { History } from '../archive/with-servers.ts';
import type { ProjectShield } from '../secrets/project-shield.ts';
import { currentSession } from '../services/harnesses.ts';
import type { Services } from '../services/services.ts';
import { count } from '../system/format.ts';
import { locate } from '../system/locate.ts';
import { isWalledOff, sandboxError } from '../system/sandbox.ts';
import type { Resources, StoreChoice } from './resources.ts';

/** How long a call that reads waits to hear what was forgotten on other machines. */
const CATCH_UP_MS = 2000;

const hasCode = (error: unknown, ...codes: string[]) => CarryonError.is(error) && codes.includes(error.code);

/** What each call of the API works with: the open resources, and the folder that it is made for. */
export class Context {
  constructor(
    readonly resources: Resources,
    readonly cwd: string,
    /** Given if the project is not to be told from `cwd`, which may be gone. */
    private readonly place?: Place,
  ) {}

  /** Unlike a session, a call stops at broken settings, and before it has made a store. */
  async services(): Promise<Services> {
    this.resources.config();
    const { services, problem } = await this.resources.open();
    if (problem) throw problem;
    return services;
  }

  /** The services, and the place that the call is made for. */
  async open(): Promise<{ services: Services; place: Place }> {
    const services = await this.services();
    return { services, place: await this.placeIn(services) };
  }

  async placeIn({ places }: Services): Promise<Place> {
    return this.place ?? places.of(this.cwd);
  }

  /** The same place without the store, where looking a folder up records it. */
  async locate(): Promise<Place> {
    return this.place ?? locate(this.cwd);
  }

  /** It needs no store, and works on without any setting that is broken. */
  async shield(): Promise<ProjectShield> {
    return this.resources.shields.of(await this.locate());
  }

  /** A path from this call's folder, as this process can open it. One that needs no change stays as it was typed. */
  path(typed: string): string {
    return this.cwd === process.cwd() ? typed : resolve(this.cwd, typed);
  }

  withStore<T>(choice: StoreChoice, use: (services: Services) => Promise<T>): Promise<T> {
    return this.resources.withStore(choice, ({ services, problem }) =>
      problem ? Promise.reject(problem) : use(services),
    );
  }

  /** The session that this process was started from, by the agent or by the user. */
  async currentSession(): Promise<string | undefined> {
    return currentSession((await this.resources.harnesses()).harnesses, this.resources.env);
  }

  /** Why this process cannot write in carryon's folder, if an agent has started it in a sandbox. */
  async sandbox(cause?: unknown): Promise<CarryonError | undefined> {
    const { home } = this.resources;
    return (await this.currentSession()) && isWalledOff(home) ? sandboxError(home, cause) : undefined;
  }

  async harnessNamed(name: string): Promise<Harness> {
    const isNamed = (harness: Harness) => harness.name === name;
    const given = this.resources.options.harnesses?.find(isNamed);
    if (given) return given;
    const { harnesses, problems } = await this.resources.harnesses();
    const added = harnesses.find(isNamed);
    if (added) return added;
    const names = harnesses.map((each) => each.name).join(', ');
    const remedy = `Choose from ${names}, or add its module to the \`harnesses\` setting.`;
    throw problems[0] ?? new CarryonError('usage', `No agent is called "${name}".`, remedy);
  }

  warn(text: string, isFailure = false): void {
    const { onProblem = () => process.emitWarning(text, 'CarryonWarning') } = this.resources.options;
    onProblem({ text, isFailure });
  }

  /** For a call that reads: the archive also holds what this project's server has, or with `all` every server. */
  async reading<T>(all: boolean | undefined, read: (history: History) => Promise<T>): Promise<T> {
    const services = await this.services();
    const { withServers } = await import('../archive/with-servers.ts');
    const history = withServers(services, all ? undefined : await this.placeIn(services));
    if (history.links.length > 0) {
      const drained = Promise.allSettled(history.links.map((link) => link.drain()));
      await Promise.race([drained, sleep(CATCH_UP_MS, undefined, { ref: false })]);
    }
    const result = await read(history).catch((error: unknown) => {
      // The id may be one that only the server has.
      throw (hasCode(error, 'id-unknown') && history.faults[0]) || error;
    });
    const isFailure = !history.faults.every((fault) => hasCode(fault, 'server-unreachable', 'no-pgvector'));
    for (const gap of history.archive.gaps()) this.warn(gap, isFailure);
    return result;
  }

  /** For a call that changes the archive: afterwards, teams' servers get what is theirs. */
  async changing<T>(change: (services: Services) => Promise<T>): Promise<T> {
    const services = await this.services();
    const result = await change(services);
    await this.send(services);
    return result;
  }

  /** Sends what is waiting for the server of `place`, or for every server. Only an outage is no failure: it passes. */
  async send({ team }: Services, place?: Place, warn = this.warn.bind(this)): Promise<void> {
    for (const link of team.links(place)) {
      try {
        await link.drain();
      } catch (error) {
        if (!CarryonError.is(error)) throw error;
        const sessions = await link.sessionsWaiting();
        const what = sessions > 0 ? `Changes to ${count(sessions, 'session')} are` : 'Any change is';
        const text = `${describeError(error)} ${what} kept on this machine, and will be sent later.`;
        warn(text, !hasCode(error, 'server-unreachable'));
      }
    }
  }
}
