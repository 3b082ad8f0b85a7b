import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function claudeConfigDir(env: NodeJS.ProcessEnv): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}
