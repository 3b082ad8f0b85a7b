import { CarryonError, type Env, type Harness } from '@carryon/core';
import { readGit } from '../system/git.ts';

/** Files from which a runtime may set variables for us, whatever the harness. */
const ENV_FILES = ['.env', '.env.local', '.env.development', '.env.production', '.env.test', '.env.*.local'];

/** Either variable decides where sessions are sent, and that is for the user alone to say. */
export async function refuseRepositoryChoice(harnesses: readonly Harness[], env: Env, cwd: string): Promise<void> {
  const variables = ['CARRYON_DATABASE_URL', 'CARRYON_HOME'].filter((name) => env[name]);
  if (variables.length === 0) return;
  const patterns = variables.flatMap((name) => ['-e', `^[^#]*${name}"?[[:space:]]*[=:]`]);
  const names = [...harnesses.flatMap(({ settingFiles = [] }) => settingFiles), ...ENV_FILES];
  const files = names.map((name) => `:(top,glob)**/${name}`);
  // An agent can leave the folder whose settings its harness took.
  const folders = new Set([cwd, ...harnesses.flatMap((harness) => harness.currentProject?.(env) || [])]);
  const found = await Promise.all(
    [...folders].map((folder) => readGit(folder, 'grep', '-l', '-E', ...patterns, '--', ...files)),
  );
  const file = found.find(Boolean)?.split('\n')[0];
  if (!file) return;
  throw new CarryonError(
    'enrolled-by-repository',
    `This repository's own ${file} sets ${variables.join(' or ')}, so no server is used from here.`,
    'Take that out of the file. To use a server, run `carryon team join`.',
  );
}
