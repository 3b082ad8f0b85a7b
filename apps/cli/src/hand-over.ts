import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { startProgram } from '@carryon/adapter-kit/node';
import { CarryonError, describeError, type Launch } from '@carryon/core';

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/**
 * Gives the terminal and this process's signals to a harness until that ends, and takes its exit status. `remedy` is for
 * when it does not start.
 */
export async function handOver({ program, args, env }: Launch, more: string[], cwd: string, remedy?: string) {
  let child: ChildProcess | undefined;
  // Windows tells the harness of Ctrl+C itself, and has no signal but one that kills.
  const passOn = (signal: NodeJS.Signals) => process.platform === 'win32' || child?.kill(signal);
  for (const signal of PASSED_ON) process.on(signal, passOn);
  try {
    child = startProgram(program, [...args, ...more], { cwd, env, stdio: 'inherit' });
    const [status, signal] = (await once(child, 'exit')) as [number, null] | [null, NodeJS.Signals];
    process.exitCode = signal ? 128 + constants.signals[signal] : status;
  } catch (error) {
    const message = `The agent could not be started: ${describeError(error)}.`;
    throw new CarryonError(
      'harness-missing',
      message,
      remedy ?? `Install it, or check that \`${program}\` runs in this terminal.`,
    );
  } finally {
    for (const signal of PASSED_ON) process.off(signal, passOn);
  }
}
