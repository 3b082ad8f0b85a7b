import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits, Progress, Report } from '@carryon/autopilot';
import { CarryonError, type Place, type ProcessId } from '@carryon/core';
import writeFileAtomic from 'write-file-atomic';
import { fileNameFor, readText } from '../system/files.ts';
import type { Home } from '../system/home.ts';
import { isAlive, isSameProcess } from '../system/processes.ts';

export interface AutopilotRun extends Place {
  version: 1;
  /** When it started, which also orders a worktree's runs. */
  id: string;
  spec: string;
  branch: string;
  /** The commit that it started from. */
  base: string;
  limits: Limits;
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

const digest = (value: unknown) => fileNameFor(JSON.stringify(value));
const textOf = (path: string) => (existsSync(path) ? readText(path) : '');
const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder).sort() : []);

/**
 * Autopilot's records. They are outside the worktree, where the agent could change its own limits, and outside the
 * store, since the guard reads them in front of a tool call. What other threads and processes add has its own files.
 */
export class AutopilotRuns {
  readonly #root: string;

  constructor(home: Home) {
    this.#root = join(home.dataDir, 'autopilot');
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

  /** Whether any harness has taken up a run and not let go of it. */
  hasActive(): boolean {
    return namesIn(join(this.#root, 'active')).length > 0;
  }

  save(run: AutopilotRun): AutopilotRun {
    const before = this.#read(nameOf(run))?.process;
    for (const folder of [this.#path(run), join(this.#root, 'active')])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(this.#path(run, 'run.json'), JSON.stringify(run), { mode: 0o600 });
    if (before && run.process && isSameProcess(before, run.process)) return run;
    if (before) rmSync(this.#pointer(before), { force: true });
    if (run.process) writeFileAtomic.sync(this.#pointer(run.process), nameOf(run), { mode: 0o600 });
    return run;
  }

  /** Removes a project's records, but for a run that a harness holds: its guard goes by that record. */
  forget(project: string): void {
    for (const run of this.all().filter((each) => each.project === project && !(each.process && isAlive(each.process))))
      rmSync(this.#path(run), { recursive: true, force: true });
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
    writeFileAtomic.sync(this.#path(run, 'tokens.json'), all, { mode: 0o600 });
  }

  /** The run, with the time and the tokens that it has used up to now. */
  current(run: AutopilotRun, now = new Date()): AutopilotRun {
    const elapsedMs = run.progress.elapsedMs + Math.max(0, now.getTime() - Date.parse(run.countedAt));
    const tokens = Object.values(this.#tokensBySession(run)).reduce((sum, each) => sum + each, 0);
    return { ...run, countedAt: now.toISOString(), progress: { ...run.progress, elapsedMs, tokens } };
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

  #pointer({ host, pid, started }: ProcessId): string {
    return join(this.#root, 'active', digest([host, pid, started]));
  }
}

const nameOf = ({ id, worktree }: AutopilotRun) => `${id.replaceAll(':', '')}-${digest(worktree)}`;
