import { spawn } from 'node:child_process';
import { sqliteFiles } from '@carryon/backend-sqlite';
import { backgroundThread, type Carryon, type CarryonOptions, createCarryon, type JobName } from '@carryon/engine';
import { BUILT_IN, CARRYON } from './harnesses.ts';
import { complain } from './output.ts';

/** The commands that do what a session has left of a job. */
const JOB_COMMANDS: Record<JobName, string[]> = {
  masking: ['shield', 'scrub', '--due'],
  autonote: ['autonote', 'run', '--due'],
  sending: ['team', 'sync', '--here'],
  embedding: ['reindex'],
};

/** If the process cannot start, its work stays due for the next occasion. */
function detach(job: JobName, cwd: string): void {
  const [program = process.execPath, ...args] = CARRYON;
  spawn(program, [...args, ...JOB_COMMANDS[job]], { cwd, detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}

/** In a thread it runs `worker.ts`. */
const THREAD = new URL('./launch.cjs', import.meta.url);

export const OPTIONS: CarryonOptions = {
  store: sqliteFiles,
  harnesses: BUILT_IN,
  command: CARRYON,
  // The driver is loaded only by those who have a server.
  connectToTeam: async (url, signal) => (await import('@carryon/backend-postgres')).connectToTeam(url, { signal }),
  onProblem: ({ text, isFailure }) => complain(text, isFailure),
  detach,
  readingThread: THREAD,
};

/** The one that commands use. It opens nothing until it is asked, and is closed when the command is done. */
export const carryon = createCarryon(OPTIONS);

/** For a process that answers a harness's events. Unless it ends with its first, the store is in a thread of its own. */
export function carryonForSessions({ endsWithEvent = false } = {}): Carryon {
  const background = endsWithEvent ? undefined : backgroundThread(THREAD);
  const created = createCarryon({ ...OPTIONS, endsWithEvent, background });
  process.on('uncaughtExceptionMonitor', created.logCrash);
  return created;
}

/** For that thread. An engine for hooks runs in no project's folder, and is told which is meant. */
export const carryonForThread = () => createCarryon({ ...OPTIONS, cwd: process.env.CARRYON_HOOK_FOLDER || undefined });
