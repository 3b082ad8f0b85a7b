import { Command } from '@commander-js/extra-typings';
import { carryon } from '../../carryon.ts';
import { count, print, report, table } from '../../output.ts';
import { type Result, runChecks } from './check.ts';
import { archiveChecks, config, folder, home, store } from './data.ts';
import { pluginChecks, rivalCheck } from './plugins.ts';
import { addon, git, node } from './runtime.ts';
import { semantic } from './semantic.ts';
import { engine, shield } from './trial.ts';

const MARKS = { ok: 'ok', warning: 'warn', failure: 'FAIL', skipped: '-' };
const TITLE_WIDTH = 15;

export const doctor = new Command('doctor')
  .description('Check that everything works, and say how to repair what does not')
  .option(
    '--fix',
    'repair what can be repaired safely: the SQLite addon, the plugin, a damaged archive and missed sessions',
  )
  .option('--json', 'print JSON')
  .action(async ({ fix = false, json }) => {
    const { worktree } = await carryon.locate();
    const checks = [
      node,
      addon,
      git,
      home,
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
  const lead = `${MARKS[status].padEnd(6)}${title.padEnd(TITLE_WIDTH)}`;
  const lines = [fixed && `Fix: ${fixed}`, text, remedy].flatMap((line) => line || []);
  return table(lines.map((line, index) => [index === 0 ? lead : '', line]));
}

function verdict(results: Result[]): string {
  const tally = (['failure', 'warning'] as const).flatMap((kind) => {
    const { length } = results.filter(({ status }) => status === kind);
    return length > 0 ? count(length, kind) : [];
  });
  if (tally.length === 0) return 'Everything works.';
  const fixable = results.filter((result) => result.fixable).map(({ title }) => title);
  return `${tally.join(' and ')}.${fixable.length > 0 ? ` \`carryon doctor --fix\` repairs: ${fixable.join(', ')}.` : ''}`;
}
