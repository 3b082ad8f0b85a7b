import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { describeError, type Place } from '@carryon/core';
import { Log } from '../system/log.ts';
import type { BackgroundEvent } from './events.ts';
import type { Services } from './services.ts';

export type JobName = 'masking' | 'embedding' | 'autonote' | 'sending';

/**
 * Work that grows with the archive, and that no event waits for. A job keeps its own progress, so any process can go on
 * from wherever another was cut short.
 */
export interface Job {
  name: JobName;
  /** As `status` and the log name it. */
  title: string;
  /** The events that may leave it something to do. */
  after: readonly BackgroundEvent['type'][];
  /** What is left to do for `place`, in words for the user. Undefined if nothing is. */
  left(services: Services, place: Place): Promise<string | undefined>;
  /** `pause` is awaited between pieces of work, and rejects when the job must stop. `signal` says the same. */
  run(services: Services, place: Place, pause: () => Promise<void>, signal: AbortSignal): Promise<unknown>;
  /** A process that is about to end works on it for this long, and starts another for the rest. Such a job must pause often. */
  graceMs?: number;
  /** Whether a process that is about to end should start another for it. */
  isWorthAProcess?(services: Services, place: Place, event: BackgroundEvent): Promise<boolean>;
  /** It gets a process of its own even if this one goes on, since it must outlive the harness. */
  runsApart?: boolean;
}

/** Runs a job for the project in `cwd`, in a process that outlives this one. */
export type Detach = (job: JobName, cwd: string) => void;

/** How long after an event a job goes on. By then the event's answer has left. */
const QUIET_MS = 25;

class Stopped extends Error {}

/** One job's waiting places. Each job has its own, so that a slow server holds up no masking. */
class Queue {
  readonly #waiting = new Map<string, Place>();
  readonly #closing = new AbortController();
  #running: Promise<void> | undefined;
  #stopAt = Number.POSITIVE_INFINITY;
  #isCutShort = false;

  constructor(
    readonly job: Job,
    private readonly services: () => Services,
    private readonly isQuiet: () => boolean,
  ) {}

  request(place: Place): void {
    this.#waiting.set(`${place.project} ${place.worktree}`, place);
    this.#running ??= this.#run();
  }

  /** Lets the job go on for about `ms`, and then stops it. False if work is left. */
  async finishWithin(ms: number): Promise<boolean> {
    this.#stopAt = performance.now() + ms;
    await this.#running;
    const isDone = !this.#isCutShort;
    this.#stopAt = Number.POSITIVE_INFINITY;
    this.#isCutShort = false;
    return isDone;
  }

  /** It waits only for a job that pauses often. Any other may be waiting for a network. */
  async close(): Promise<void> {
    this.#closing.abort();
    if (this.job.graceMs !== undefined) await this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    // The loop also comes to the places that are requested meanwhile.
    for (const [key, place] of this.#waiting) {
      try {
        await this.#pause();
        this.#waiting.delete(key);
        await this.job.run(this.services(), place, () => this.#pause(), signal);
      } catch (error) {
        if (error instanceof Stopped || signal.aborted) {
          this.#isCutShort = true;
          this.#waiting.clear();
        } else await this.#report(error, place);
      }
    }
    this.#running = undefined;
  }

  async #pause(): Promise<void> {
    await nextTurn();
    for (;;) {
      if (this.#closing.signal.aborted || performance.now() >= this.#stopAt) throw new Stopped();
      if (this.isQuiet()) return;
      await sleep(QUIET_MS);
    }
  }

  /** A later event has the job try again, and itself tells the user of a store that cannot be written. */
  async #report(error: unknown, place: Place): Promise<void> {
    const { archive, shields } = this.services();
    const log = new Log(shields.home, this.job.name);
    await archive.masked(`${this.job.title} failed. ${describeError(error)}`, place).then(
      (masked) => log.problem(masked),
      () => log.crash(error),
    );
  }
}

/** Runs jobs beside live sessions. They share the events' thread, so they start only while no event is being answered. */
export class Jobs {
  readonly #queues = new Map<Job, Queue>();
  #events = 0;
  #quietAt = 0;
  #isClosed = false;

  constructor(
    readonly all: () => Promise<readonly Job[]>,
    private readonly services: () => Services,
    /** Without it, every job runs in this process. */
    private readonly detach?: Detach,
  ) {}

  /** Holds the jobs back until `answer` is done. */
  async during<T>(answer: () => Promise<T>): Promise<T> {
    this.#events++;
    try {
      return await answer();
    } finally {
      this.#events--;
      this.#quietAt = performance.now() + QUIET_MS;
    }
  }

  /** Starts a job for `place` in this process, and does not wait for it. */
  async request(name: JobName, place: Place): Promise<void> {
    const job = (await this.all()).find((each) => each.name === name);
    if (job) this.#request(job, place);
  }

  /** Lets a job go on for about `ms`, and then stops it. False if work is left. */
  async finishWithin(name: JobName, ms: number): Promise<boolean> {
    this.#quietAt = 0;
    return (await [...this.#queues.values()].find(({ job }) => job.name === name)?.finishWithin(ms)) ?? true;
  }

  /** Starts the jobs that `event` gave work, here or in processes of their own. What cannot start stays due. */
  async after(event: BackgroundEvent, place: Place, { isEnding }: { isEnding: boolean }): Promise<void> {
    for (const job of (await this.all()).filter(({ after }) => after.includes(event.type))) {
      if (!this.detach || !(isEnding || job.runsApart)) this.#request(job, place);
      else if (await this.#needsProcess(job, place, event).catch(() => false)) this.detach(job.name, event.session.cwd);
    }
  }

  /** Stops them all, for good. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#queues.values()].map((queue) => queue.close()));
  }

  async #needsProcess(job: Job, place: Place, event: BackgroundEvent): Promise<boolean> {
    if (job.graceMs === undefined) return (await job.isWorthAProcess?.(this.services(), place, event)) ?? false;
    this.#request(job, place);
    return !(await this.finishWithin(job.name, job.graceMs));
  }

  #request(job: Job, place: Place): void {
    if (this.#isClosed) return;
    const isQuiet = () => this.#events === 0 && performance.now() >= this.#quietAt;
    const queue = this.#queues.get(job) ?? new Queue(job, this.services, isQuiet);
    this.#queues.set(job, queue);
    queue.request(place);
  }
}
