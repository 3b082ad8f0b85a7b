import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Hello, ProcessId, Run } from '@carryon/core';

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

interface ProcessFacts {
  started: string;
  parent: number;
}

function fromProc(pid: number): ProcessFacts | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The fields after the program's name, which may itself hold spaces and brackets. See proc(5).
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z') return undefined;
    const boot = readFileSync(BOOT_ID, 'utf8').slice(0, 8);
    return { started: `${boot}:${fields[19]}`, parent: Number(fields[1]) };
  } catch {
    return undefined;
  }
}

function fromPs(pid: number): ProcessFacts | undefined {
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'ppid=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [, parent, started] = /^\s*(\d+)\s+(\S.*)/.exec(stdout ?? '') ?? [];
  return started ? { started: started.trim(), parent: Number(parent) } : undefined;
}

export function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Undefined also where it cannot be told. Windows would tell only through PowerShell, which is slow and may be barred. */
function inspect(pid: number): ProcessFacts | undefined {
  if (process.platform === 'linux') return fromProc(pid);
  return process.platform === 'win32' ? undefined : fromPs(pid);
}

let macName: string | undefined;

/** A Mac's host name changes with its network, and a crashed session would then seem to live on another machine. */
function thisHost(): string {
  if (process.platform !== 'darwin') return hostname();
  macName ??= spawnSync('/usr/sbin/scutil', ['--get', 'LocalHostName'], { encoding: 'utf8' }).stdout?.trim();
  return macName || hostname();
}

/** Windows Terminal names each of its tabs. */
const windowsTab = () => (process.platform === 'win32' ? process.env.WT_SESSION : undefined);

/** A running process's identity, and that of the process that started it. */
export function identifyProcess(pid: number): { process: ProcessId; terminal?: string } {
  const facts = inspect(pid);
  const parent = facts && facts.parent > 1 ? inspect(facts.parent) : undefined;
  return {
    process: { host: thisHost(), pid, started: facts?.started ?? '' },
    terminal: parent ? `${thisHost()}:${facts?.parent}:${parent.started}` : windowsTab(),
  };
}

/**
 * What a session is live by: its process, its share of a server that runs many, or, if it names no process, nothing
 * that can be seen. Like a process on another host, that one is known only by its lease.
 */
export function identifyHost({ harness, pid, session }: Hello): ReturnType<typeof identifyProcess> {
  if (session === undefined) return identifyProcess(pid ?? process.ppid);
  if (pid === undefined) return { process: { host: `${harness} on ${thisHost()}`, pid: 0, started: session } };
  return { process: { ...identifyProcess(pid).process, session } };
}

/** Names the processes that can be seen from here, whatever the host is called. Empty where that cannot be told. */
export function processTable(): string {
  try {
    return `${readFileSync(BOOT_ID, 'utf8').trim()}:${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return '';
  }
}

export const isElsewhere = ({ host }: ProcessId) => host !== thisHost();

/**
 * A process on another host cannot be checked, so it counts as alive, unless it is known that it `isHere`. One whose
 * start cannot be told is alive while its id is in use.
 */
export function isAlive(id: ProcessId, { isHere = !isElsewhere(id) } = {}): boolean {
  if (!isHere) return true;
  if (process.platform === 'linux') return fromProc(id.pid)?.started === id.started;
  return exists(id.pid) && (id.started === '' || (inspect(id.pid)?.started ?? id.started) === id.started);
}

/** Sessions that one server runs for different terminals do not count as one process's. */
export function isSameProcess(a: ProcessId, b: ProcessId): boolean {
  return isSameServer(a, b) && a.session === b.session;
}

export function isSameServer(a: ProcessId, b: ProcessId): boolean {
  return a.host === b.host && a.pid === b.pid && a.started === b.started;
}

/** Whether a session is still running. */
export function isLive(run: Run): boolean {
  return !run.end && isAlive(run.process);
}
