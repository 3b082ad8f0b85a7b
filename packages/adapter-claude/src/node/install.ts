import { existsSync, readdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { filesIn, type InstallStep, installRecord, launcherCommand, pluginInstaller } from '@carryon/adapter-kit/node';
import type { Env, Installer, InstallerOptions } from '@carryon/core';
import { claudeConfigDir } from './config-dir.ts';
import { neighbours, switchedOff } from './settings.ts';
import { planStatusLineRemoval } from './status-line-setting.ts';

export interface ClaudeInstallerOptions extends InstallerOptions {
  /** False leaves the mod out, so that the command hooks do everything. By default it stays as it was installed. */
  mod?: boolean;
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: The client fills it in.
const PLUGIN_ROOT = '${CLAUDE_PLUGIN_ROOT}';

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/**
 * Claude Code loads any plugin that it finds in a skills folder, and puts its `bin` on the agent's PATH. So installing
 * edits no settings and needs no `claude` on the PATH.
 */
export function claudeInstaller(options: ClaudeInstallerOptions): Installer {
  const { env, project, command, source = fileURLToPath(new URL('../plugin', import.meta.url)) } = options;
  const folder = join(project ? join(project, '.claude') : claudeConfigDir(env), 'skills', 'carryon');
  const { mod = installRecord(folder)?.mod !== false } = options;
  return pluginInstaller({
    folder,
    command,
    manifest: '.claude-plugin/plugin.json',
    choices: { mod },
    files() {
      const files = process.platform === 'win32' ? withoutShell(filesIn(source)) : filesIn(source);
      return mod ? files : withoutMod(files);
    },
    steps: [dataFolder(env), ...(project ? [] : [{ planUninstall: () => planStatusLineRemoval(env) }])],
    switchedOff: (cwd) => switchedOff(env, cwd),
    neighbours: (cwd) => neighbours(env, cwd),
  });
}

/** With `args` the client starts a hook itself, and no shell, which on Windows is slow to start at every event. */
function withoutShell(files: Map<string, string>): Map<string, string> {
  const hooks = JSON.parse(files.get('hooks/hooks.json') ?? '', (_, value) => {
    if (value?.type !== 'command') return value;
    const event = value.command.split(' ').at(-1);
    return { ...value, command: 'node', args: [`${PLUGIN_ROOT}/hooks/fallback.cjs`, event] };
  });
  return files.set('hooks/hooks.json', json(hooks));
}

function withoutMod(files: Map<string, string>): Map<string, string> {
  const [command, ...args] = launcherCommand(PLUGIN_ROOT);
  files.set('hooks/hooks.json', json({ ...JSON.parse(files.get('hooks/hooks.json') ?? ''), modules: undefined }));
  files.delete('hooks/mod.js');
  // The mod offers the memory tools itself. Without it they take a process of their own.
  return files.set('.mcp.json', json({ mcpServers: { carryon: { command, args: [...args, 'mcp'] } } }));
}

/** The client makes this for every plugin, and ours leaves it empty. */
function dataFolder(env: Env): InstallStep {
  const path = join(claudeConfigDir(env), 'plugins', 'data', 'carryon-skills-dir');
  const apply = () => void (existsSync(path) && readdirSync(path).length === 0 && rmdirSync(path));
  return { planUninstall: () => ({ changes: [], apply }) };
}
