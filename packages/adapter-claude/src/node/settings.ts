import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CarryonError } from '@carryon/core';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { claudeConfigDir } from './config-dir.ts';

const PLUGIN = 'carryon@skills-dir';

const Hook = z.object({ command: z.string().optional() });
const Settings = z.object({
  disableAllHooks: z.boolean().optional().catch(undefined),
  enabledPlugins: z.record(z.string(), z.unknown()).catch({}),
  hooks: z.record(z.string(), z.array(z.object({ hooks: z.array(Hook) }))).catch({}),
  env: z.record(z.string(), z.unknown()).catch({}),
});

/** The client's settings for a session in `cwd`, the weightiest first. */
function settingsFor(env: NodeJS.ProcessEnv, cwd: string) {
  const files = [
    join(cwd, '.claude', 'settings.local.json'),
    join(cwd, '.claude', 'settings.json'),
    join(claudeConfigDir(env), 'settings.json'),
  ];
  // The client's sandbox puts a device in the place of each that is missing.
  const isFile = (file: string) => existsSync(file) && statSync(file).isFile();
  return [...new Set(files)].filter(isFile).flatMap((file) => {
    const settings = Settings.safeParse(parse(new TextDecoder().decode(readFileSync(file)))).data;
    return settings ? { file, ...settings } : [];
  });
}

export function switchedOff(env: NodeJS.ProcessEnv, cwd: string): CarryonError | undefined {
  const all = settingsFor(env, cwd);
  const off = (file: string, what: string, remedy: string) =>
    new CarryonError('plugin-off', `${file} ${what}, so nothing is masked or saved.`, remedy);

  const hooks = all.find(({ disableAllHooks }) => disableAllHooks !== undefined);
  if (hooks?.disableAllHooks) return off(hooks.file, 'sets disableAllHooks', 'Take that setting out.');
  const plugin = all.find(({ enabledPlugins }) => PLUGIN in enabledPlugins);
  if (plugin?.enabledPlugins[PLUGIN] === false)
    return off(plugin.file, 'turns the plugin off', `Run \`claude plugin enable ${PLUGIN}\`.`);
  const variable = all.find((settings) => 'CARRYON_DISABLE' in settings.env);
  if (variable && String(variable.env.CARRYON_DISABLE) === '1')
    return off(variable.file, 'sets CARRYON_DISABLE', 'Take that variable out.');
  return undefined;
}

export function neighbours(env: NodeJS.ProcessEnv, cwd: string): { name: string; file: string }[] {
  const all = settingsFor(env, cwd);
  const isEnabled = (name: string) => all.find(({ enabledPlugins }) => name in enabledPlugins)?.enabledPlugins[name];
  return all.flatMap(({ file, enabledPlugins, hooks }) => {
    const commands = Object.values(hooks).flatMap((groups) => groups.flatMap((group) => group.hooks));
    const names = [
      ...Object.keys(enabledPlugins).filter(isEnabled),
      ...commands.flatMap(({ command }) => command ?? []),
    ];
    return names.map((name) => ({ name, file }));
  });
}
