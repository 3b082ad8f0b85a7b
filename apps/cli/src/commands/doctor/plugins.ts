import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { startProgram } from '@carryon/adapter-kit/node';
import type { Harness, Installer } from '@carryon/core';
import which from 'which';
import manifest from '../../../package.json' with { type: 'json' };
import { carryon } from '../../carryon.ts';
import { BUILT_IN, CARRYON } from '../../harnesses.ts';
import { type Check, type Finding, failure, failureOf, ok, warning } from './check.ts';

async function installersByHarness(): Promise<[Harness, Installer[]][]> {
  const { harnesses } = await carryon.harnesses.list();
  return Promise.all(harnesses.map(async (harness) => [harness, await carryon.harnesses.installers(harness)]));
}

/** One for each plugin that is installed, and one for each harness that should have it and does not. */
export async function pluginChecks(worktree: string): Promise<Check[]> {
  const known = await installersByHarness();
  const isAnywhere = known.some(([, installers]) => installers.some((installer) => installer.installed()));
  const checks = known.flatMap(([harness, installers]): Check[] => {
    const { name: id, title } = harness;
    if (installers.length === 0)
      return [{ id, title, run: async () => ok('It has no installer, so its hooks are not checked') }];
    const present = installers.flatMap((installer, index) => {
      const scope = index > 0 ? ' --scope project' : '';
      const run = async () => examine(harness, installer, `carryon install ${id}${scope}`, worktree);
      return installer.installed() ? { id: scope ? `${id}-project` : id, title, run } : [];
    });
    if (present.length > 0 || harness.isPresent?.(process.env) === false) return present;
    const run = async () =>
      (await carryon.harnesses.state(harness)).isFromMarketplace
        ? examineOnPath(id)
        : (isAnywhere ? warning : failure)('The plugin is not installed.', `Run \`carryon install ${id}\`.`);
    return [{ id, title, run }];
  });
  const titles = known.map(([{ title }]) => title).join(', ');
  const none = async () => failure(`None of these was found: ${titles}.`, 'Run one, then `carryon install`.');
  return checks.length > 0 ? checks : [{ id: 'harness', title: 'Agent', run: none }];
}

/** What a plugin from the marketplace starts. Other tools have a `carryon` command too, and ours is known by its help. */
async function examineOnPath(id: string): Promise<Finding> {
  const child = startProgram('carryon', ['--help'], { stdio: ['ignore', 'pipe', 'ignore'], timeout: 20_000 });
  const said = await Promise.all([child.stdout && text(child.stdout), once(child, 'close')]).catch(() => undefined);
  const uses = 'The plugin is from the marketplace, and uses the `carryon` on the PATH';
  if (said?.[0]?.includes('keep its work across compaction')) return ok(uses);
  const cause = said ? 'which is another tool of that name' : 'where there is none';
  return failure(`${uses}, ${cause}.`, `Run \`carryon install ${id}\`, whose plugin does not go by the PATH.`);
}

/** It never runs the command that a plugin has recorded, as a project's plugin may have come with the repository. */
function examine(harness: Harness, installer: Installer, install: string, worktree: string): Finding {
  const off = installer.switchedOff(worktree);
  if (off) return failureOf(off);
  const plan = installer.planInstall();
  const { version, command = [] } = installer.installed() ?? {};
  if (plan.changes.length === 0) return missingProgram(harness) ?? ok(`Plugin ${version} in ${installer.folder}`);

  const remedy = `Run \`${install}\`.`;
  const fix = async () => {
    plan.apply();
    return 'Installed the plugin again.';
  };
  const gone = command.find((path) => !existsSync(path));
  if (gone)
    return failure(`The plugin was installed with ${gone}, which is gone, so it depends on the PATH.`, remedy, fix);
  // Another's plugin has versions of its own.
  if (BUILT_IN.some(({ name }) => name === harness.name) && version !== manifest.version)
    return failure(`The plugin is version ${version}, and the engine ${manifest.version}.`, remedy, fix);
  const other = command.find((path) => !CARRYON.includes(path));
  if (other)
    return warning(`The plugin starts its engine with ${other}, so these checks may not hold for it.`, remedy, fix);
  return failure(`${plan.changes[0]?.path} is not as this carryon installs it.`, remedy, fix);
}

/** No failure, since an editor's extension brings a copy of its own. */
function missingProgram({ launch }: Harness): Finding | undefined {
  const { program, env } = launch?.('', process.env) ?? {};
  if (!program || which.sync(program, { path: env?.PATH, nothrow: true })) return undefined;
  return warning(
    `The plugin is installed, but \`${program}\` is not on the PATH, so carryon cannot start this agent.`,
    'Install it, or add its folder to the PATH. If you use it only in an editor, there is nothing to do.',
  );
}

/** The tools that carryon imports from also inject history, or rewrite results. */
export function rivalCheck(worktree: string): Check {
  return {
    id: 'other-tools',
    title: 'Other tools',
    async run() {
      const neighbours = (await installersByHarness())
        .flatMap(([, installers]) => installers)
        .flatMap((installer) => installer.neighbours(worktree));
      const { IMPORTERS } = await import('@carryon/importers');
      const found = IMPORTERS.flatMap(({ name: tool }) => {
        const file = neighbours.find(({ name }) => name.toLowerCase().includes(tool))?.file;
        return file ? { tool, file } : [];
      });
      if (found.length === 0) return ok('None that is known to conflict');
      const where = found.map(({ tool, file }) => `${tool} (${file})`).join(', ');
      const imports = found.map(({ tool }) => `\`carryon import ${tool}\``).join(' and ');
      return warning(
        `Also running: ${where}. History may be injected twice, and what they store is not masked by carryon.`,
        `Bring the data in with ${imports}, then turn the tool off.`,
      );
    },
  };
}
