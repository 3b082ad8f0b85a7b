import { CarryonError } from '@carryon/core';
import { findHome, findTranscripts } from '@carryon/engine';
import { Argument, Command } from '@commander-js/extra-typings';
import { agreed } from '../ask.ts';
import { backfill, describeIngest, reportProblems } from '../backfill.ts';
import { HARNESSES } from '../harnesses.ts';
import { remark, report } from '../output.ts';
import { withServices } from '../services.ts';

const harnessArgument = (description: string) =>
  new Argument('[harness]', description).choices(HARNESSES.map(({ name }) => name));

function declined(): void {
  remark('Nothing was changed.');
  process.exitCode = 1;
}

export const install = new Command('install')
  .description('Install the plugin, and read past sessions into the archive')
  .addArgument(harnessArgument('which one (default: every harness that is found)'))
  .option('-y, --yes', 'do not ask first')
  .option('--no-mod', 'in Claude Code, use only the command hooks')
  .option('--json', 'print JSON')
  .action(async (name, { yes, mod, json }) => {
    const chosen = HARNESSES.filter((harness) => (name ? harness.name === name : harness.isPresent()));
    if (chosen.length === 0) {
      throw new CarryonError(
        'no-harness',
        'No supported harness has been run by this user.',
        'Name one: `carryon install claude` or `carryon install omp`.',
      );
    }
    const question = `Add ${chosen.map(({ pluginDir }) => pluginDir).join(' and ')}, and read your past sessions?`;
    if (!(await agreed(question, yes))) return declined();

    await withServices(async (services) => {
      const installed = chosen.map((harness) => ({
        harness: harness.name,
        path: harness.pluginDir,
        changed: harness.install({ mod }),
      }));
      const ingested = await backfill(
        services,
        await findTranscripts(
          chosen.map(({ reader }) => reader),
          [],
        ),
      );
      reportProblems(ingested);
      const importable = await (await import('../other-tools.ts')).toolsFound(services);
      report(json, { installed, ingested, importable }, () =>
        [
          ...installed.map(({ path, changed }) =>
            changed ? `Installed the plugin in ${path}.` : `The plugin in ${path} is up to date.`,
          ),
          describeIngest(ingested),
          ...importable.map((tool) => `Found data of ${tool}. \`carryon import ${tool}\` brings it in.`),
          'Sessions that you start from now on keep their work. `carryon status` shows what they are given.',
        ].join('\n'),
      );
    });
  });

export const uninstall = new Command('uninstall')
  .description('Remove the plugin, and keep the archive')
  .addArgument(harnessArgument('which one (default: all)'))
  .option('-y, --yes', 'do not ask first')
  .option('--json', 'print JSON')
  .action(async (name, { yes, json }) => {
    const chosen = HARNESSES.filter((harness) => (!name || harness.name === name) && harness.isInstalled());
    const removed = chosen.map(({ pluginDir }) => pluginDir);
    if (chosen.length > 0 && !(await agreed(`Remove ${removed.join(' and ')}?`, yes))) return declined();
    for (const harness of chosen) harness.uninstall();
    const { dataDir } = findHome(process.env);
    report(json, { removed, dataDir }, () =>
      removed.length > 0
        ? `Removed ${removed.join(' and ')}. Your archive is still in ${dataDir}.`
        : 'carryon is not installed in any harness.',
    );
  });
