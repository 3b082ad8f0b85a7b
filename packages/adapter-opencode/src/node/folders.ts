import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Env } from '@carryon/core';

/** The plugin's files in this package, once it is built. */
export const builtPlugin = () => fileURLToPath(new URL('plugin', import.meta.url));

export function configFolder(env: Env): string {
  return env.OPENCODE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), '.config'), 'opencode');
}
