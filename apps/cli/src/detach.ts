import { spawn } from 'node:child_process';
import { CARRYON } from './harnesses.ts';

/** Runs a command in a process that outlives this one. If it cannot start, its work stays due for the next occasion. */
export function detach(command: string[], cwd: string): void {
  const [program = process.execPath, ...args] = CARRYON;
  spawn(program, [...args, ...command], { cwd, detached: true, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}
