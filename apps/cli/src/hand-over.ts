import { spawnSync } from 'node:child_process';
import { CarryonError, type Launch } from '@carryon/core';

/** Gives the terminal to a harness until that ends, and takes its exit status. `remedy` is for when it does not start. */
export function handOver({ program, args, env }: Launch, more: string[], cwd: string, remedy: string): void {
  const { status, error } = spawnSync(program, [...args, ...more], { cwd, env, stdio: 'inherit' });
  if (error) throw new CarryonError('harness-missing', `${program} could not be started (${error.message}).`, remedy);
  process.exitCode = status ?? 1;
}
