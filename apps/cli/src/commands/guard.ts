import { guardRules } from '@carryon/autopilot';
import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { print, report, table } from '../output.ts';

const check = new Command('check')
  .description('Say whether the guard would refuse a command, and exit with 1 if so. Nothing is run.')
  .argument('<command>', 'a shell command line, in quotes')
  .option('--json', 'print JSON')
  .action(async (command, { json }) => {
    const verdict = await carryon.autopilot.check(command);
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
  .description('Let the next subagent write in this folder although another is writing there')
  .action(async () => {
    await carryon.autopilot.bypass();
    print('The next subagent that would be refused here is let through.');
  });

export const guard = new Command('guard')
  .description('Try out the guards, which stop destructive commands and subagents that would collide')
  .addCommand(check)
  .addCommand(rules)
  .addCommand(bypass);
