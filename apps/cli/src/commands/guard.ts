import { checkCommand, guardRules } from '@carryon/autopilot';
import { CarryonError } from '@carryon/core';
import { bypassOnce, findHome, locate } from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { print, report, table } from '../output.ts';
import { soundConfig } from '../services.ts';

const check = new Command('check')
  .description('Say whether the guard would refuse a command, and exit with 1 if so. Nothing is run.')
  .argument('<command>', 'a shell command line, in quotes')
  .option('--json', 'print JSON')
  .action(async (command, { json }) => {
    const verdict = await checkCommand(command, soundConfig().guard);
    report(json, verdict, () => (verdict.allowed ? 'Allowed.' : `Refused (${verdict.ruleId}): ${verdict.reason}`));
    if (!verdict.allowed) process.exitCode = 1;
  });

const rules = new Command('rules')
  .description('List the built-in rules')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    report(json, { rules: guardRules }, () => table(guardRules.map(({ id, harm }) => [id, `what would ${harm}`]))),
  );

const bypass = new Command('bypass')
  .description('Let one more subagent write to this worktree beside another')
  .action(async () => {
    if (!soundConfig().guard.agents)
      throw new CarryonError(
        'guard-off',
        'The isolation guard is off.',
        '`carryon config set guard.agents true` turns it on.',
      );
    bypassOnce(findHome(process.env), (await locate(process.cwd())).worktree);
    print('The next subagent that would be refused here is let through.');
  });

export const guard = new Command('guard')
  .description('Try the guards against destructive commands and colliding subagents')
  .addCommand(check)
  .addCommand(rules)
  .addCommand(bypass);
