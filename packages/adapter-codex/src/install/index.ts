import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { filesIn, pluginInstaller } from '@carryon/adapter-kit/node';
import type { Installer, InstallerOptions } from '@carryon/core';
import { HOOKS } from '../declarations.ts';
import { codexHome } from '../home.ts';
import { mcpServerStep } from './config-file.ts';
import { HOW_TO_TRUST, hookEntries, hooksIn, whyHooksAreOff } from './hooks-file.ts';

const ADVICE = `Codex runs no hook until you trust it. ${HOW_TO_TRUST}
Its hooks cannot mask: ${HOOKS.unmasked?.join(', ')}. \`carryon run codex\` masks those too.
Codex's own session files keep secrets raw.`;

/** Codex finds skills at any depth in its skills folder, and names them after the manifest above them. */
export function codexInstaller({ env, command, source = ownPlugin() }: InstallerOptions): Installer {
  const home = codexHome(env);
  const folder = join(home, 'skills', 'carryon');
  const [hooks, config] = [join(home, 'hooks.json'), join(home, 'config.toml')];
  const installer = pluginInstaller({
    folder,
    command,
    manifest: '.codex-plugin/plugin.json',
    files: () => filesIn(source),
    settings: [{ file: hooks, entries: () => hookEntries(folder) }],
    steps: [mcpServerStep(config, folder)],
    switchedOff: () => whyHooksAreOff(hooks, config, folder),
    neighbours: () => hooksIn(hooks).map(({ command: name }) => ({ name, file: hooks })),
  });
  return { ...installer, advice: ADVICE };
}

const ownPlugin = () => fileURLToPath(new URL('./plugin', import.meta.url));
