import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { existsSync } from 'node:fs';
import { programPath } from '@carryon/core/internal';
import spawn from 'cross-spawn';

/** What to start for a program on the PATH, and never one in the working folder. On Windows it may be npm's `.cmd`. */
export function findProgram(name: string, env: NodeJS.ProcessEnv = process.env): string {
  return programPath(name, { platform: process.platform, env }, existsSync, ['.exe', '.cmd', '.bat']);
}

/** As Node's `spawn`, for what {@link findProgram} finds. It throws if a batch file would be given a line break. */
export function startProgram(name: string, args: string[], options: SpawnOptions): ChildProcess {
  return spawn(findProgram(name, options.env), args, options);
}
