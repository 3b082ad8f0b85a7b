/** Starts and stops the hooks' engines, through their records. */
import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, parse } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type EngineRecord, isOwn, type Listener, lastingVariables, readRecord, recordsFolder } from './record.ts';

const IDLE_SECONDS = 600;
/** An engine that is not listening by then has failed, and another may be tried. */
const START_MS = 30_000;
/** The record of an engine that was killed is left behind. One that still runs after so long is only started again. */
const STALE_MS = 24 * 3_600_000;
const STOP_MS = 5000;

/** What an engine is told as it starts. */
export interface Assignment extends Omit<EngineRecord, 'listening'> {
  /** Of its record. */
  path: string;
  idleMs: number;
  /** Absent if the harness has no process that lasts as long as its sessions. */
  harnessPid?: number;
}

export function isRunning(pid: number): boolean {
  try {
    // One that has ended keeps its id until its parent asks after it, which tmux can be slow to do.
    if (process.platform === 'linux') return !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function idleSeconds({ CARRYON_HOOK_IDLE_SECONDS: given }: NodeJS.ProcessEnv): number {
  if (Number(given || Number.NaN) >= 0) return Number(given);
  if (given) process.stderr.write(`carryon: CARRYON_HOOK_IDLE_SECONDS is not a number, so ${IDLE_SECONDS} is used.\n`);
  return IDLE_SECONDS;
}

/** Of hooks that race, one starts it. If none can, each goes on doing its own work. */
export function startEngine(wanted: Omit<Assignment, 'id' | 'idleMs'>): void {
  const { path, session, harnessPid } = wanted;
  const idleMs = idleSeconds(process.env) * 1000;
  // A home that is given by a relative path is another one in each folder.
  if (idleMs === 0 || !isAbsolute(path) || (harnessPid && !isRunning(harnessPid))) return;
  const assignment: Assignment = { ...wanted, id: crypto.randomUUID(), idleMs };
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    for (const other of recordsIn(dirname(path))) removeIfStale(other);
    writeFileSync(path, JSON.stringify({ id: assignment.id, session }), { flag: 'wx', mode: 0o600 });
    spawn(process.execPath, [join(__dirname, '../bin/carryon.js'), 'hook-engine', JSON.stringify(assignment)], {
      // A folder that a process works in cannot be unmounted, or on Windows removed.
      cwd: parse(process.execPath).root,
      env: { ...Object.fromEntries(lastingVariables(process.env)), CARRYON_HOOK_FOLDER: process.cwd() },
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    })
      .on('error', () => {})
      .unref();
  } catch {
    // Another hook was quicker, or nothing can be written here.
  }
}

/**
 * Ends the engines that were started for a session, and have not heard of its end: they are still starting, or its
 * environment has changed since. It never throws.
 */
export function endEnginesOf(session: string, env: NodeJS.ProcessEnv): void {
  for (const path of recordsIn(recordsFolder(env))) {
    const record = readRecord(path);
    if (record?.session === session) removeRecord(path, record);
  }
}

/** Ends every engine of this home, and waits for those that have no hook to answer first. */
export async function stopEngines(env: NodeJS.ProcessEnv): Promise<void> {
  const listeners = recordsIn(recordsFolder(env)).flatMap((path) => {
    const { listening } = readRecord(path) ?? {};
    rmSync(path, { force: true });
    return listening ?? [];
  });
  const isThere = (listener: Listener) => isOwn(listener) && isRunning(listener.pid);
  for (const until = performance.now() + STOP_MS; listeners.some(isThere) && performance.now() < until; )
    await sleep(50);
  for (const listener of listeners) removeSocket(listener);
}

/** Removes a record, unless another has taken its place, and with it the socket that it names. It never throws. */
export function removeRecord(path: string, record: EngineRecord | undefined): void {
  try {
    if (readRecord(path)?.id === record?.id) rmSync(path, { force: true });
  } catch {
    // Each hook finds it useless, and does its own work.
  }
  if (record?.listening) removeSocket(record.listening);
}

function removeSocket(listener: Listener): void {
  if (process.platform === 'win32' || !isOwn(listener)) return;
  try {
    rmSync(listener.address, { force: true });
    rmdirSync(dirname(listener.address));
  } catch {
    // Its engine has just done so.
  }
}

function removeIfStale(path: string): void {
  const record = readRecord(path);
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
  // The clock may have gone back.
  if (Math.abs(age) > (record?.listening ? STALE_MS : START_MS)) removeRecord(path, record);
}

function recordsIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
