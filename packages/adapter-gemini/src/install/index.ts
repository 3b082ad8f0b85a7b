import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { filesIn, pluginInstaller, powerShellCommand, shellCommand } from '@carryon/adapter-kit/node';
import type { Installer, InstallerOptions } from '@carryon/core';
import { HOOKS } from '../declarations.ts';
import { geminiHome } from '../home.ts';
import { neighbours, whyItIsOff } from './surroundings.ts';

const ADVICE = `Gemini CLI's hooks cannot mask: ${HOOKS.unmasked?.join(', ')}. \`carryon run gemini\` masks those too.`;

const MANIFEST = 'gemini-extension.json';

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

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
    manifest: MANIFEST,
    files() {
      const files = filesIn(source).set('hooks/hooks.json', hooksFile(folder));
      return process.platform === 'win32' ? withoutSh(files, folder) : files;
    },
    switchedOff: (cwd) => whyItIsOff(env, cwd),
    neighbours: (cwd) => neighbours(env, cwd),
  });
  return { ...installer, advice: ADVICE };
}

/** `exec` makes Gemini CLI the script's parent. On Windows the script is Node's, which the project's `.env` must not set up. */
function commandFor(folder: string, event: string): string {
  return process.platform === 'win32'
    ? `$env:NODE_OPTIONS = ''; ${powerShellCommand(['node', join(folder, 'run.cjs'), event])}`
    : `exec sh ${shellCommand([join(folder, 'run.sh')])} ${event}`;
}

function withoutSh(files: Map<string, string>, folder: string): Map<string, string> {
  const carryon = { command: 'node', args: [join(folder, 'run.cjs'), 'mcp'], env: { NODE_OPTIONS: '' } };
  return files.set(MANIFEST, json({ ...JSON.parse(files.get(MANIFEST) ?? ''), mcpServers: { carryon } }));
}

function hooksFile(folder: string): string {
  const hooks = Object.entries(EVENTS).map(([event, { matcher, timeout }]) => {
    const command = commandFor(folder, event);
    return [event, [{ matcher, hooks: [{ type: 'command', name: 'carryon', command, timeout }] }]];
  });
  return json({ hooks: Object.fromEntries(hooks) });
}

const ownPlugin = () => fileURLToPath(new URL('./plugin', import.meta.url));
