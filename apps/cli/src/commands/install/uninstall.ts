import { Command } from '@commander-js/extra-typings';
import { carryon } from '../../carryon.ts';
import { stopEngines } from '../../hook/lifetime.ts';
import { report } from '../../output.ts';
import { describeSteps, goAhead, harnessArgument, scopeOption, stepsOf } from './shared.ts';

export const uninstall = new Command('uninstall')
  .description('Remove the plugin from your agents, and undo its edits to their settings. The archive stays.')
  .addArgument(harnessArgument('the agent (default: all of them)'))
  .addOption(scopeOption("remove only the plugin for all your sessions, or only this project's (default: both)"))
  .option('--dry-run', 'show what would change, and change nothing')
  .option('-y, --yes', 'do not ask first')
  .option('--json', 'print JSON')
  .action(async (name, { scope, dryRun = false, yes, json }) => {
    const { changes, apply } = await carryon.harnesses.planUninstall(name, scope);
    const { dataDir } = carryon.home;
    const facts = { dryRun, changes, dataDir };
    if (changes.length === 0) return report(json, facts, () => 'carryon is not installed there. Nothing was changed.');

    const steps = describeSteps(stepsOf(changes));
    if (dryRun) return report(json, facts, () => `carryon would:\n${steps}`);
    if (!(await goAhead(steps, yes))) return;
    apply();
    await stopEngines(process.env);
    report(json, facts, () =>
      [
        'Removed. Sessions that are running keep the plugin until they end.',
        `Your archive is still in ${dataDir}. That folder also holds your notes, plans and vault.`,
        'To remove this command too, run `npm uninstall --global carryon`.',
      ].join('\n'),
    );
  });
