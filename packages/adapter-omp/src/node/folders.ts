import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

type Env = NodeJS.ProcessEnv;

// Git Bash sets a HOME of its own on Windows, which omp does not go by.
const home = (env: Env) => (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
const profilePath = (profile: string | undefined) => (profile && profile !== 'default' ? ['profiles', profile] : []);
const activeProfile = (env: Env) => env.OMP_PROFILE ?? env.PI_PROFILE;

/** The plugin's files, as the build leaves them in this package. */
export const builtPlugin = () => fileURLToPath(new URL('./plugin', import.meta.url));

/** omp's folder for one profile: by default, the one that it would use in this environment. */
export function ompRoot(env: Env, profile = activeProfile(env)): string {
  return join(home(env), env.PI_CONFIG_DIR || '.omp', ...profilePath(profile));
}

/** omp keeps its data under XDG_DATA_HOME only once the user has moved it there. */
function movedData(env: Env, profile: string | undefined): string | undefined {
  const folder =
    process.platform !== 'win32' && env.XDG_DATA_HOME && join(env.XDG_DATA_HOME, 'omp', ...profilePath(profile));
  return folder && existsSync(folder) ? folder : undefined;
}

export function pluginsFolder(env: Env): string {
  const profile = activeProfile(env);
  const hasOwnAgentFolder = env.PI_CODING_AGENT_DIR && profilePath(profile).length === 0;
  return join((hasOwnAgentFolder ? undefined : movedData(env, profile)) ?? ompRoot(env), 'plugins');
}

/** Those of every profile, and pi's. */
export function sessionFolders(env: Env): string[] {
  const profiles = join(ompRoot(env, 'default'), 'profiles');
  const agentFolders = ['default', ...(existsSync(profiles) ? readdirSync(profiles) : [])].flatMap((profile) => [
    join(ompRoot(env, profile), 'agent'),
    movedData(env, profile),
  ]);
  return [...agentFolders, env.PI_CODING_AGENT_DIR, join(home(env), '.pi', 'agent')].flatMap((folder) =>
    folder ? join(folder, 'sessions') : [],
  );
}
