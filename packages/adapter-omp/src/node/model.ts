import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliModel } from '@carryon/adapter-kit/node';
import type { Model } from '@carryon/core';
import { ASKING } from '../conventions.ts';
import { builtPlugin } from './folders.ts';

const ALONE = ['--no-session', '--no-tools', '--no-lsp', '--no-skills', '--no-rules', '--no-title'];

/**
 * Asks through the `omp` on the PATH, and so needs no key of its own. `source` holds the plugin's files, if they are
 * not beside this module.
 */
export function ompModel(env: NodeJS.ProcessEnv, source = builtPlugin()): Model {
  return cliModel({
    command: ['omp', '-p'],
    request({ signal: _, ...question }, folder) {
      writeFileSync(join(folder, ASKING.question), JSON.stringify(question));
      // Should the extension not load, omp sends the command to a model, and then with no instruction files.
      const args = [...ALONE, '--extension', join(source, 'ask.js'), `/${ASKING.command}`];
      return { args, env: { ...env, NULL_PROMPT: 'true' } };
    },
    answer({ folder, stderr }) {
      const path = join(folder, ASKING.answer);
      return existsSync(path)
        ? JSON.parse(readFileSync(path, 'utf8'))
        : { failure: stderr.replace('Working...', '').trim() };
    },
  });
}
