import { CarryonError, type Place } from '@carryon/core';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Services } from '../services/services.ts';
import { exists } from '../system/processes.ts';
import { type Known, knownTo } from './known.ts';
import { digestsOf, isPassDue, notePass, noteStored, type Progress, ProgressFile, valuesToLookUp } from './progress.ts';

/** So many events are read in a moment. */
const FEW_EVENTS = 2000;
/** For more new values than this, everything is read: that can note its progress, and may well be quicker. */
const MOST_VALUES = 200;
/** How many events are read between two notes of progress. */
const STRETCH = 2000;
/** How long a large archive waits to be read for what the index missed. One reading serves all values until then. */
const DAY_MS = 86_400_000;
/** A worker that has been silent for so long is taken to have gone, whoever has its process id now. */
const SILENCE_MS = 60_000;

export interface ScrubOptions {
  /** This process has just stored something for the place. */
  hasStored?: boolean;
  /** An archive with no more events than this is read whole for a new value. A larger one is within a day. */
  readable?: number;
  /** Do now what could wait. */
  isThorough?: boolean;
  /** Leave the work to another process that is at it. */
  isPolite?: boolean;
  /** Awaited between pieces of work. It stops the work by rejecting. */
  pause?(): Promise<void>;
}

/**
 * Masks a project's archive again with what the shield has learned since, and returns how many items changed. A value
 * is looked up in the index, and a rule has everything read. It goes on from wherever any process was cut short.
 */
export async function scrub(services: Services, place: Place, options: ScrubOptions = {}): Promise<number> {
  const job = new Scrub(services, place, options);
  try {
    await job.run();
  } finally {
    job.release();
  }
  return job.changed;
}

class Scrub {
  changed = 0;
  readonly #file: ProgressFile;
  #hasClaimed = false;

  constructor(
    private readonly services: Services,
    private readonly place: Place,
    private readonly options: ScrubOptions,
  ) {
    this.#file = new ProgressFile(services.shields.home, place.project);
  }

  async run(): Promise<void> {
    const { hasStored, isPolite, pause } = this.options;
    if (hasStored) {
      const known = await this.#known();
      this.#file.update((progress) => noteStored(progress, known, this.#now() + DAY_MS));
    }
    // Each step can teach the shield a value, which then has to be masked wherever else it stands.
    for (;;) {
      const known = await this.#known();
      const progress = this.#file.read();
      const step = this.#nextStep(progress, known);
      if (!step || (isPolite && this.#isTaken(progress))) return;
      await pause?.();
      this.#hasClaimed = true;
      this.#file.update((present) => Object.assign(present, { worker: { pid: process.pid, at: this.#now() } }));
      await step();
    }
  }

  release(): void {
    if (this.#hasClaimed) this.#file.update((progress) => Object.assign(progress, { worker: undefined }));
  }

  #nextStep(progress: Progress, known: Known): (() => Promise<void>) | undefined {
    const values = valuesToLookUp(progress, known);
    if (values.size > 0 || progress.stale.length > 0) return () => this.#lookUp(progress, values);
    const { isThorough } = this.options;
    const isDue = isPassDue(progress, known, isThorough ? Number.POSITIVE_INFINITY : this.#now());
    if (isDue || (isThorough && progress.pass)) return () => this.#readOn(progress, known);
    return progress.isUnpurged ? () => this.#purge() : undefined;
  }

  async #lookUp({ marks, stale }: Progress, values: Map<string, string>): Promise<void> {
    const isNews = [...values.keys()].some((digest) => !marks[digest]);
    if (isNews) this.#recheckShared();
    const isReadable = isNews && (values.size > MOST_VALUES || (await this.#isReadable()));
    const remasking = await this.#remasking(stale);
    const isFound = await remasking.lookUp(isReadable ? [] : [...values.values()]);
    const dueAt = isReadable || (isNews && !isFound) ? 0 : this.#now() + DAY_MS;
    this.#finish(remasking.changed, (progress) => {
      for (const digest of values.keys())
        progress.marks[digest] = { dueAt: Math.min(progress.marks[digest]?.dueAt ?? dueAt, dueAt) };
    });
  }

  async #readOn({ pass }: Progress, known: Known): Promise<void> {
    const own = new Set(digestsOf(known));
    const covers = pass?.covers.filter((digest) => own.has(digest)) ?? [...own];
    const exemptions = [...new Set([...(pass?.exemptions ?? []), ...known.exemptions])];
    if (!pass) this.#recheckShared();
    const remasking = await this.#remasking([]);
    const at = await remasking.read(pass?.at ?? { session: 0, position: 0 }, STRETCH);
    this.#finish(remasking.changed, (progress) => {
      if (at) progress.pass = { covers, exemptions, at };
      else notePass(progress, covers, exemptions);
    });
  }

  async #purge(): Promise<void> {
    await this.services.archive.store.purge(this.options.pause);
    this.#file.update((progress) => Object.assign(progress, { isUnpurged: false }));
  }

  /** Shared notes and handoffs are only on a team's server. The next sending masks them. */
  #recheckShared(): void {
    try {
      for (const link of this.services.team.links(this.place)) link.rechecks.add(this.place);
    } catch (error) {
      // Whatever sends reports a broken list of teams, which must not keep this machine's archive from being masked.
      if (!CarryonError.is(error)) throw error;
    }
  }

  #remasking(stale: Progress['stale']) {
    return this.services.archive.remasking(this.place, {
      pause: this.options.pause,
      stale,
      onStale: (stale) => this.#file.update((progress) => Object.assign(progress, { stale, isUnpurged: true })),
    });
  }

  #finish(changed: number, note: (progress: Progress) => void): void {
    this.changed += changed;
    this.#file.update((progress) => {
      note(progress);
      progress.stale = [];
      progress.isUnpurged ||= changed > 0;
    });
  }

  async #isReadable(): Promise<boolean> {
    const { isThorough, readable = 0 } = this.options;
    if (isThorough) return true;
    const sessions = await this.services.archive.store.statistics({ project: this.place.project });
    return sessions.reduce((sum, { events }) => sum + events, 0) <= FEW_EVENTS + readable;
  }

  #isTaken({ worker }: Progress): boolean {
    if (!worker || worker.pid === process.pid) return false;
    return Math.abs(this.#now() - worker.at) < SILENCE_MS && exists(worker.pid);
  }

  async #known(): Promise<Known> {
    return knownTo(await this.services.shields.of(this.place));
  }

  #now(): number {
    return this.services.now().getTime();
  }
}

/** {@link scrub} for every worktree that has sessions, or may have shared something. By default it is thorough. */
export async function scrubAll(
  services: Services,
  optionsFor: (place: Place) => ScrubOptions = () => ({ isThorough: true }),
): Promise<number> {
  const { store } = services.archive;
  const all = [...(await store.worktrees()), ...(await store.sessions())];
  let changed = 0;
  for (const place of new Map(all.map((each) => [`${each.project} ${each.worktree}`, each])).values())
    changed += await scrub(services, place, optionsFor(place));
  return changed;
}

/** What is left of masking a project's archive again: whether that is under way, or else when all is next to be read. */
export function scrubStatus({ shields, now }: Services, { project }: Place): { isUnderWay: boolean; dueAt?: string } {
  const { pass, stale, isUnpurged, marks } = new ProgressFile(shields.home, project).read();
  const times = Object.values(marks).flatMap(({ dueAt, isLapsed }) => (isLapsed ? [] : (dueAt ?? [])));
  const first = times.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  const isUnderWay = pass !== undefined || stale.length > 0 || isUnpurged || first <= now().getTime();
  return isUnderWay || times.length === 0 ? { isUnderWay } : { isUnderWay, dueAt: new Date(first).toISOString() };
}

/** Spares a project's first backfill a second pass: an archive that is empty holds nothing that the shield knows. */
export async function noteIfUnstored({ archive, shields }: Services, shield: ProjectShield): Promise<void> {
  const { project } = shield.place;
  const file = new ProgressFile(shields.home, project);
  if (file.exists() || (await archive.store.sessions({ project, limit: 1 })).length > 0) return;
  const known = knownTo(shield);
  file.update((progress) => notePass(progress, digestsOf(known), known.exemptions));
}
