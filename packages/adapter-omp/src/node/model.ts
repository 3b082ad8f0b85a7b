import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CarryonError, type Model, type ModelAnswer, oneLine } from '@carryon/core';
import { ASKING } from '../conventions.ts';
import { builtPlugin } from './folders.ts';

const ALONE = ['--no-session', '--no-tools', '--no-lsp', '--no-skills', '--no-rules', '--no-title'];

/**
 * Asks through the `omp` on the PATH, and so needs no key of its own. `source` holds the plugin's files, if they are
 * not beside this module.
 */
export function ompModel(env: NodeJS.ProcessEnv, source = builtPlugin()): Model {
  return {
    async complete({ signal, ...question }) {
      const cwd = mkdtempSync(join(tmpdir(), 'carryon-model-'));
      try {
        writeFileSync(join(cwd, ASKING.question), JSON.stringify(question));
        const args = [...ALONE, '--extension', join(source, 'ask.js'), '-p', `/${ASKING.command}`];
        // Should the extension not load, omp sends the command to a model, and then with no instruction files.
        const complaint = await runOmp(args, cwd, { ...env, CARRYON_DISABLE: '1', NULL_PROMPT: 'true' }, signal);
        const path = join(cwd, ASKING.answer);
        const answer: ModelAnswer | { failure: string } = existsSync(path)
          ? JSON.parse(readFileSync(path, 'utf8'))
          : { failure: complaint };
        if ('text' in answer && answer.text) return answer;
        const cause = oneLine(('failure' in answer && answer.failure) || 'there was no answer', 300);
        throw new CarryonError(
          'model-failed',
          `\`omp -p\` failed: ${cause}.`,
          'Check that it is on the PATH and signed in.',
        );
      } finally {
        rmSync(cwd, { recursive: true, force: true });
      }
    },
  };
}

/** Resolves with what went wrong, if omp says. */
function runOmp(args: string[], cwd: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<string> {
  return new Promise((resolve) => {
    const { stdin } = execFile('omp', args, { cwd, env, signal, windowsHide: true }, (error, _, stderr) =>
      resolve(stderr.replace('Working...', '').trim() || String(error?.code ?? error?.signal ?? '')),
    );
    stdin?.end();
  });
}
