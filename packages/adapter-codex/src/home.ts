import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Env } from '@carryon/core';

/** Where Codex keeps its settings and its sessions. */
export const codexHome = (env: Env) => env.CODEX_HOME || join(env.HOME || homedir(), '.codex');
