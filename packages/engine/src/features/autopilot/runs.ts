import { appendFileSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits, Progress, Report } from '@carryon/autopilot';
import { CarryonError, type Place, type ProcessId } from '@carryon/core';
import type { Mask } from '@carryon/memory';
import { replaceFile } from '@carryon/memory/internal';
import type { GuardSettings } from '../../config/settings/guard.ts';
import { fileNameFor, readText } from '../../system/files.ts';
import type { Home } from '../../system/home.ts';
import { Leases } from '../../system/leases.ts';
import { isSameProcess } from '../../system/processes.ts';

export interface AutopilotRun extends Place {
  version: 1;
  /** When it started, which also orders a worktree's runs. */
  id: string;
  spec: string;
  branch: string;
  /** The commit that it started from. */
  base: string;
  limits: Limits;
  /** The commands that the user had ruled out when it was started or resumed. */
  deny?: GuardSettings['deny'];
  progress: Progress;
  /** The moment up to which `progress.elapsedMs` counts. */
  countedAt: string;
  /** The repository as the last turn left it. */
  fingerprint: string;
  /** The harness that works on it. A run that is ended in mid-turn keeps it until that turn is over. */
  process?: ProcessId;
  /** Present once it has ended. Masked. */
  report?: Report;
}

export const elapsedMs = ({ progress, countedAt }: AutopilotRun, now = new Date()) =>
  progress.elapsedMs + Math.max(0, now.getTime() - Date.parse(countedAt));

const digest = (value: unknown) => fileNameFor(JSON.stringify(value));
const textOf = (path: string) => (existsSync(path) ? readText(path) : '');
const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder).sort() : []);

/**
 * Autopilot's records. They are outside the worktree, where the agent could change its own limits, and outside the
 * store, since the guard reads them in front of a tool call. What other threads and processes add has its own files.
 */
export class AutopilotRuns {
  readonly #root: string;
  readonly #leases: Leases;

  constructor(readonly home: Home) {
    this.#root = join(home.dataDir, 'autopilot');
    this.#leases = new Leases(home);
  }

  /** The oldest first. */
  all(): AutopilotRun[] {
    return namesIn(join(this.#root, 'runs')).flatMap((name) => this.#read(name) ?? []);
  }

  latest(worktree: string): AutopilotRun | undefined {
    const names = namesIn(join(this.#root, 'runs'));
    return this.#read(names.findLast((name) => name.endsWith(digest(worktree))));
  }

  /** The run that this harness is working on. */
  of(process: ProcessId): AutopilotRun | undefined {
    const run = this.#read(textOf(this.#pointer(process)));
    return run?.process && isSameProcess(run.process, process) ? run : undefined;
  }

  /** As {@link of}, for a harness that is known to have had a run: then a missing record is an error. */
  reread(process: ProcessId, known?: AutopilotRun): AutopilotRun | undefined {
    const run = this.#read(known ? nameOf(known) : readText(this.#pointer(process)));
    if (run) return run.process && isSameProcess(run.process, process) ? run : undefined;
    throw new CarryonError('autopilot-record', `The run's record in ${this.#root} is gone.`, 'Start the run again.');
  }

  /** Whether this harness has taken up a run, readable or not. Undefined if even that cannot be read. */
  isTakenUp(process: ProcessId): boolean | undefined {
    try {
      return lstatSync(this.#pointer(process), { throwIfNoEntry: false }) !== undefined;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === 'ENOTDIR' ? false : undefined;
    }
  }

  /** Frees a harness of its run without writing anything, which works on a full disk too. */
  release(process: ProcessId): void {
    rmSync(this.#pointer(process), { force: true });
  }

  /** Whether a harness that is still alive has it, even if only to finish its turn. */
  isHeld({ process }: AutopilotRun): boolean {
    return (
      process !== undefined &&
      this.isTakenUp(process) !== false &&
      (this.#leases.isAlive(process) || this.#leases.isRenewedUnseen(process))
    );
  }

  isRunning(run: AutopilotRun): boolean {
    return !run.report && this.isHeld(run);
  }

  /** Whether any harness has taken up a run and not let go of it. */
  hasActive(): boolean {
    return namesIn(join(this.#root, 'active')).length > 0;
  }

  save(run: AutopilotRun): AutopilotRun {
    const before = this.#read(nameOf(run))?.process;
    for (const folder of [this.#path(run), join(this.#root, 'active')])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    replaceFile(this.#path(run, 'run.json'), JSON.stringify(run), { mode: 0o600 });
    if (before && run.process && isSameProcess(before, run.process) && this.isTakenUp(before)) return run;
    if (before) this.release(before);
    if (run.process) replaceFile(this.#pointer(run.process), nameOf(run), { mode: 0o600 });
    return run;
  }

  /** Removes a project's records, but for a run that a harness holds: its guard goes by that record. */
  forget(project: string): void {
    for (const run of this.all().filter((each) => each.project === project && !this.isHeld(each)))
      rmSync(this.#path(run), { recursive: true, force: true });
  }

  /** Passes the texts of every run's report and refusals through the mask of its place. */
  async remask(maskOf: (place: Place) => Promise<Mask>): Promise<void> {
    for (const run of this.all()) {
      const mask = await maskOf(run);
      const masked = (refused: Report['refused']) =>
        refused.map(({ text, reason }) => ({ text: mask(text), reason: mask(reason) }));
      const lines = masked(this.refusals(run)).map((refusal) => `${JSON.stringify(refusal)}\n`);
      if (lines.length > 0) replaceFile(this.#path(run, 'refused.jsonl'), lines.join(''), { mode: 0o600 });
      if (run.report) this.save({ ...run, report: { ...mask(run.report), refused: masked(run.report.refused) } });
    }
  }

  /** `refusal` is masked already. */
  noteRefusal(run: AutopilotRun, refusal: Report['refused'][number]): void {
    appendFileSync(this.#path(run, 'refused.jsonl'), `\n${JSON.stringify(refusal)}\n`, { mode: 0o600 });
  }

  refusals(run: AutopilotRun): Report['refused'] {
    // A line that a crash cut short is left out.
    return textOf(this.#path(run, 'refused.jsonl'))
      .split('\n')
      .flatMap((line) => (line.endsWith('"}') ? JSON.parse(line) : []));
  }

  setTokens(run: AutopilotRun, sessionId: string, tokens: number): void {
    const all = JSON.stringify({ ...this.#tokensBySession(run), [sessionId]: tokens });
    replaceFile(this.#path(run, 'tokens.json'), all, { mode: 0o600 });
  }

  /** The run, with the time and the tokens that it has used up to now. */
  current(run: AutopilotRun, now = new Date()): AutopilotRun {
    const tokens = Object.values(this.#tokensBySession(run)).reduce((sum, each) => sum + each, 0);
    return {
      ...run,
      countedAt: now.toISOString(),
      progress: { ...run.progress, elapsedMs: elapsedMs(run, now), tokens },
    };
  }

  #tokensBySession(run: AutopilotRun): Record<string, number> {
    return JSON.parse(textOf(this.#path(run, 'tokens.json')) || '{}');
  }

  #read(name: string | undefined): AutopilotRun | undefined {
    const path = name && join(this.#root, 'runs', name, 'run.json');
    if (!path || !existsSync(path)) return undefined;
    try {
      const run: AutopilotRun = JSON.parse(readText(path));
      if (run.version !== 1) throw new Error('Another version wrote it.');
      return run;
    } catch (cause) {
      throw new CarryonError(
        'autopilot-record',
        `${path} is damaged, or from a later carryon.`,
        'Upgrade, or delete its folder.',
        { cause },
      );
    }
  }

  #path(run: AutopilotRun, file = ''): string {
    return join(this.#root, 'runs', nameOf(run), file);
  }

  #pointer({ host, pid, started, session }: ProcessId): string {
    return join(this.#root, 'active', digest([host, pid, started, ...(session ? [session] : [])]));
  }
}

const nameOf = ({ id, worktree }: AutopilotRun) => `${id.replaceAll(':', '')}-${digest(worktree)}`;
