import { fileURLToPath } from 'node:url';
import { claudeHarness } from '@carryon/adapter-claude';
import { ompHarness } from '@carryon/adapter-omp';
import { CarryonError, type Harness, type Installer, type InstallerOptions, type Model } from '@carryon/core';
import { type Config, findHome, loadConfig } from '@carryon/engine/internal';

const { env } = process;
const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));
/** The program and arguments that run this CLI, wherever the PATH leads. */
export const CARRYON = [process.execPath, beside('../bin/carryon.js')];

/** Those that come with carryon. The build copies each one's plugin to `plugins/NAME`. */
export const BUILT_IN: readonly Harness[] = [
  claudeHarness(beside('./plugins/claude')),
  ompHarness(beside('./plugins/omp')),
];

/** Those that the config names. Most name none, and are spared the schemas that check them. */
export async function addedHarnesses(
  config: Config = loadConfig(findHome(env).configFile).config,
): Promise<{ added: Harness[]; problems: CarryonError[] }> {
  if (config.harnesses.length + config.readers.length === 0) return { added: [], problems: [] };
  return (await import('./load-harnesses.ts')).loadHarnesses(config, findHome(env).configFile, BUILT_IN);
}

/** Without any that cannot be loaded. */
export async function allHarnesses(config?: Config): Promise<Harness[]> {
  return [...BUILT_IN, ...(await addedHarnesses(config)).added];
}

export async function harnessNamed(name: string): Promise<Harness> {
  const isNamed = (harness: Harness) => harness.name === name;
  const builtIn = BUILT_IN.find(isNamed);
  if (builtIn) return builtIn;
  const { added, problems } = await addedHarnesses();
  const harness = added.find(isNamed);
  if (harness) return harness;
  const remedy = `Choose from ${[...BUILT_IN, ...added].map((each) => each.name).join(', ')}, or add its module to the \`harnesses\` setting.`;
  throw problems[0] ?? new CarryonError('usage', `No harness is called "${name}".`, remedy);
}

/** The session that this command was run from, by the agent or with `!`. */
export async function currentSession(): Promise<string | undefined> {
  return (await allHarnesses()).map((harness) => harness.currentSession?.(env)).find(Boolean);
}

/** For the user, or for the sessions in one project. Undefined if the harness is attached by hand. */
export async function installerOf(harness: Harness, options?: Pick<InstallerOptions, 'project' | 'mod'>) {
  return harness.installer?.({ ...options, env, command: CARRYON });
}

/** A harness's installers for the user and for `project`. They are one in the home folder, or if it has no project scope. */
export async function installersOf(harness: Harness, project: string): Promise<Installer[]> {
  const [user, own] = await Promise.all([installerOf(harness), installerOf(harness, { project })]);
  if (!user || !own) return [];
  return own.folder === user.folder ? [user] : [user, own];
}

/** One with no installer is attached by whoever named it in the config. */
export async function isInstalled(harness: Harness, project: string): Promise<boolean> {
  return !harness.installer || (await installersOf(harness, project)).some((installer) => installer.installed());
}

/** The harnesses' own CLIs: first that of the session that this is run from, then those that carryon is installed in. */
export async function harnessModels(): Promise<Map<string, Model>> {
  const ranked = [];
  for (const harness of await allHarnesses()) {
    const model = await harness.model?.(env);
    const rank = harness.currentSession?.(env) ? 2 : Number(await isInstalled(harness, process.cwd()));
    if (model) ranked.push({ name: harness.name, model, rank });
  }
  return new Map(ranked.sort((a, b) => b.rank - a.rank).map(({ name, model }) => [name, model]));
}
