import { Command } from '@commander-js/extra-typings';
import { carryon } from '../../carryon.ts';
import { count, print, report } from '../../output.ts';
import { type Result, runChecks } from './check.ts';
import { archiveChecks, config, folder, store } from './data.ts';
import { pluginChecks, rivalCheck } from './plugins.ts';
import { addon, git, node } from './runtime.ts';
import { semantic } from './semantic.ts';
import { engine, shield } from './trial.ts';

const MARKS = { ok: 'ok', warning: 'warn', failure: 'FAIL', skipped: '-' };
const TITLE_WIDTH = 16;

export const doctor = new Command('doctor')
  .description('Test that everything works, end to end, and say how to mend what does not')
  .option('--fix', 'mend what is safe to: the addon, the plugin, a damaged store and missed sessions')
  .option('--json', 'print JSON')
  .action(async ({ fix = false, json }) => {
    const { worktree } = await carryon.locate();
    const checks = [
      node,
      addon,
      git,
      config,
      ...(await pluginChecks(worktree)),
      engine,
      shield,
      folder,
      store,
      ...archiveChecks,
      semantic,
      rivalCheck(worktree),
    ];
    const results: Result[] = [];
    for await (const result of runChecks(checks, { fix })) {
      results.push(result);
      if (!json) print(describeResult(result));
    }
    const isWell = results.every(({ status }) => status !== 'failure');
    report(json, { ok: isWell, checks: results }, () => `\n${verdict(results)}`);
    if (!isWell) process.exitCode = 1;
  });

function describeResult({ status, title, text, remedy, fixed }: Result): string {
  const lead = `${MARKS[status].padEnd(6)}${title.padEnd(TITLE_WIDTH)} `;
  return lead + [fixed && `Fix: ${fixed}`, text, remedy].filter(Boolean).join(`\n${' '.repeat(lead.length)}`);
}

function verdict(results: Result[]): string {
  const tally = (['failure', 'warning'] as const).flatMap((kind) => {
    const { length } = results.filter(({ status }) => status === kind);
    return length > 0 ? count(length, kind) : [];
  });
  if (tally.length === 0) return 'Everything works.';
  const fixable = results.filter((result) => result.fixable).map(({ title }) => title);
  return `${tally.join(' and ')}.${fixable.length > 0 ? ` \`carryon doctor --fix\` mends: ${fixable.join(', ')}.` : ''}`;
}
