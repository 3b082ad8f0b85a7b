import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type Env,
  type Model,
  type ModelAnswer,
  type ModelCall,
  ModelError,
  type ModelUsage,
  oneLine,
} from '@carryon/core';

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
  /** The further arguments, the whole environment and the standard input. It may write files into `folder`. */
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
        const output = await new Promise<CliOutput>((resolve) => {
          const { stdin } = execFile(program, [...first, ...args], options, (error, stdout, stderr) =>
            resolve({ stdout, stderr, folder, fault: error ? String(error.code ?? error.signal) : undefined }),
          );
          // If it stops reading, its exit status says why.
          stdin?.on('error', () => {}).end(input);
        });
        const result = answer(output, call);
        if ('text' in result && result.text) return result;
        const { failure, usage } = 'failure' in result ? result : { failure: '', usage: result };
        const cause = failure || (!usage && output.fault) || 'there was no answer';
        const message = `\`${command.join(' ')}\` failed: ${oneLine(cause, 300)}.`;
        throw new ModelError(message, usage ? 'Try again.' : 'Check that it is on the PATH and signed in.', usage);
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    },
  };
}
