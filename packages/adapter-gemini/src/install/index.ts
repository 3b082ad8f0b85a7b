import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { filesIn, pluginInstaller, shellCommand } from '@carryon/adapter-kit/node';
import type { Installer, InstallerOptions } from '@carryon/core';
import { HOOKS } from '../declarations.ts';
import { geminiHome } from '../home.ts';
import { neighbours, whyItIsOff } from './surroundings.ts';

const ADVICE = `Gemini CLI's hooks cannot mask: ${HOOKS.unmasked?.join(', ')}. \`carryon run gemini\` masks those too.`;

/** A time-out is in milliseconds, and a minute by default. */
const EVENTS: Record<string, { matcher?: string; timeout?: number }> = {
  SessionStart: {},
  BeforeAgent: {},
  BeforeModel: {},
  BeforeTool: {},
  AfterTool: {},
  // `auto` comes before every request, whether or not anything is then compressed.
  PreCompress: { matcher: 'manual' },
  // Autopilot waits here between turns.
  AfterAgent: { timeout: 86_400_000 },
  SessionEnd: {},
};

/** Gemini CLI loads every folder in `extensions`, so none of the user's files is edited. */
export function geminiInstaller({ env, command, source = ownPlugin() }: InstallerOptions): Installer {
  const folder = join(geminiHome(env), 'extensions', 'carryon');
  const installer = pluginInstaller({
    folder,
    command,
    manifest: 'gemini-extension.json',
    files: () => filesIn(source).set('hooks/hooks.json', hooksFile(join(folder, 'run.sh'))),
    switchedOff: (cwd) => whyItIsOff(env, cwd),
    neighbours: (cwd) => neighbours(env, cwd),
  });
  return { ...installer, advice: ADVICE };
}

/** `exec` makes Gemini CLI the script's parent. */
function hooksFile(script: string): string {
  const hooks = Object.entries(EVENTS).map(([event, { matcher, timeout }]) => {
    const command = `exec sh ${shellCommand([script])} ${event}`;
    return [event, [{ matcher, hooks: [{ type: 'command', name: 'carryon', command, timeout }] }]];
  });
  return `${JSON.stringify({ hooks: Object.fromEntries(hooks) }, null, 2)}\n`;
}

const ownPlugin = () => fileURLToPath(new URL('./plugin', import.meta.url));
