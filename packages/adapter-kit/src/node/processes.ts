import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const known = new Map<number, string[]>();

/** A process's program and arguments, or none if it has ended or this is Windows. On macOS they are split at every space. */
export function argumentsOf(pid: number): string[] {
  const args = known.get(pid) ?? read(pid);
  known.set(pid, args);
  return args;
}

function read(pid: number): string[] {
  if (process.platform === 'win32') return [];
  if (process.platform !== 'linux')
    return spawnSync('ps', ['-o', 'args=', '-p', String(pid)], { encoding: 'utf8' }).stdout?.match(/\S+/g) ?? [];
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
  } catch {
    return [];
  }
}
