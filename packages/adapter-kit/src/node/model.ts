import type { ChildProcess } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  describeError,
  type Env,
  type Model,
  type ModelAnswer,
  type ModelCall,
  ModelError,
  type ModelUsage,
  oneLine,
} from '@carryon/core';
import { startProgram } from './programs.ts';

export interface CliOutput {
  stdout: string;
  stderr: string;
  /** Why it could not be started, or its exit status or signal. Undefined if it succeeded. */
  fault?: string;
  /** Where it ran. */
  folder: string;
}

/** How to ask one question through a harness's CLI. `Model` in `@carryon/core` says what the call must leave out. */
export interface ModelCli {
  /** The program, which is looked for on the PATH, and the first arguments. Errors quote it. */
  command: [program: string, ...args: string[]];
  /**
   * The further arguments, the whole environment and the standard input. It may write files into `folder`. On Windows a
   * batch file can be given no line break.
   */
  request(call: ModelCall, folder: string): { args: string[]; env: Env; input?: string };
  /** A failure has a `usage` if the model was reached, as when its answer was cut short. */
  answer(output: CliOutput, call: ModelCall): ModelAnswer | { failure: string; usage?: ModelUsage };
}

/** The CLI runs with carryon turned off, and in an empty folder, so that it has no repository to describe to the model. */
export function cliModel({ command, request, answer }: ModelCli): Model {
  const [program, ...first] = command;
  return {
    async complete(call) {
      const folder = mkdtempSync(join(tmpdir(), 'carryon-model-'));
      try {
        const { args, env, input } = request(call, folder);
        const options = { cwd: folder, env: { ...env, CARRYON_DISABLE: '1' }, signal: call.signal, windowsHide: true };
        const output = { ...(await outputOf(startProgram(program, [...first, ...args], options), input)), folder };
        const result = answer(output, call);
        if ('text' in result && result.text) return result;
        const { failure, usage } = 'failure' in result ? result : { failure: '', usage: result };
        const cause = failure || (!usage && output.fault) || 'there was no answer';
        const message = `\`${command.join(' ')}\` failed: ${oneLine(cause, 300)}.`;
        throw new ModelError(message, usage ? 'Try again.' : 'Check that it is on the PATH and signed in.', usage);
      } finally {
        // Windows keeps a folder that a process still works in, as one may whose batch file was cancelled.
        await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
      }
    },
  };
}

/** It never rejects. If the call is cancelled, it does not wait for the program to end. */
function outputOf(child: ChildProcess, input?: string): Promise<Omit<CliOutput, 'folder'>> {
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const)
    child[stream]?.setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  // If it stops reading, its exit status says why.
  child.stdin?.on('error', () => {}).end(input);
  return new Promise((resolve) => {
    child.on('close', (status, signal) =>
      resolve({ ...output, fault: status === 0 ? undefined : String(status ?? signal) }),
    );
    child.on('error', (error) => {
      // What it has started may still hold these open.
      for (const stream of child.stdio) stream?.destroy();
      resolve({ ...output, fault: describeError(error) });
    });
  });
}
