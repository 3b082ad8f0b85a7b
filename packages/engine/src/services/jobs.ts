import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { describeError, type Place } from '@carryon/core';
import { scrub } from '../scrub/scrub.ts';
import { Log } from '../system/log.ts';
import type { Services } from './services.ts';

/** How long after an event the job goes on. By then its answer has left. */
const QUIET_MS = 25;

class Stopped extends Error {}

/**
 * Masks the archive again beside a live session. The job shares the events' thread, so it works in short slices,
 * and only while no event is being answered.
 */
export class Scrubber {
  readonly #waiting = new Map<string, Place>();
  #running: Promise<void> | undefined;
  #events = 0;
  #quietAt = 0;
  #stopAt = Number.POSITIVE_INFINITY;
  #isCutShort = false;

  constructor(private readonly services: () => Services) {}

  /** Holds the job back until `answer` is done. */
  async during<T>(answer: () => Promise<T>): Promise<T> {
    this.#events++;
    try {
      return await answer();
    } finally {
      this.#events--;
      this.#quietAt = performance.now() + QUIET_MS;
    }
  }

  /** Has the job see to `place`, for which something may just have been stored. It returns at once. */
  request(place: Place): void {
    this.#waiting.set(`${place.project} ${place.worktree}`, place);
    this.#running ??= this.#run();
  }

  /** For a process that is about to end: lets the job go on for about `ms`, and then stops it. False if work is left. */
  async finishWithin(ms: number): Promise<boolean> {
    this.#quietAt = 0;
    this.#stopAt = performance.now() + ms;
    await this.#running;
    const isDone = !this.#isCutShort;
    this.#stopAt = Number.POSITIVE_INFINITY;
    this.#isCutShort = false;
    return isDone;
  }

  async #run(): Promise<void> {
    const services = this.services();
    // The loop also comes to the places that are requested meanwhile.
    for (const [key, place] of this.#waiting) {
      try {
        await this.#pause();
        this.#waiting.delete(key);
        await services.shields.of(place, { thorough: true });
        await scrub(services, place, { hasStored: true, isPolite: true, pause: () => this.#pause() });
      } catch (error) {
        if (error instanceof Stopped) {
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
      if (performance.now() >= this.#stopAt) throw new Stopped();
      if (this.#events === 0 && performance.now() >= this.#quietAt) return;
      await sleep(QUIET_MS);
    }
  }

  /** The next turn tries again, and tells the user itself of a store that cannot be written. */
  async #report(error: unknown, place: Place): Promise<void> {
    const { archive, shields } = this.services();
    const text = `The archive could not be masked again. ${describeError(error)}`;
    await archive.masked(text, place).then(
      (masked) => new Log(shields.home, 'scrub').problem(masked),
      () => new Log(shields.home, 'scrub').crash(error),
    );
  }
}
