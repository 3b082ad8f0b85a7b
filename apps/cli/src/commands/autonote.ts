import { shortId } from '@carryon/core';
import type { AutonoteLine } from '@carryon/engine';
import { Command, Option } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { refuseUnknownCommand } from '../guesses.ts';
import { count, localTime, report, table } from '../output.ts';

const linesTable = (lines: AutonoteLine[]) =>
  table(
    lines.map(({ at, session, outcome, entry, detail }) => [
      localTime(at),
      shortId(session),
      outcome,
      entry ?? detail ?? '',
    ]),
  );

const switchTo = (name: 'on' | 'off', description: string) =>
  new Command(name)
    .description(description)
    .option('--json', 'print JSON')
    .action(async ({ json }) => {
      const { model } = await carryon.settings.read();
      const enabled = await carryon.settings.set('autonote.enabled', name === 'on');
      const cap = `${count(model.dailyCalls, 'call')} and ${count(model.dailyTokens, 'token')} a day`;
      const on = `Autonote is on. It calls a model, which costs money: at most ${cap}.`;
      report(json, { enabled }, () => (enabled ? on : 'Autonote is off.'));
    });

const run = new Command('run')
  .description('Write notes now for the sessions that are waiting, including those that failed before')
  .option('--session <id>', 'write notes for this session instead, however short it was')
  // What carryon itself runs after a session: only if autonote is on, and with no failures tried again.
  .addOption(new Option('--due').conflicts('session').hideHelp())
  .option('--json', 'print JSON')
  .action(async ({ json, ...which }) => {
    const lines = await carryon.model.autonote(which);
    report(json, { lines }, () => linesTable(lines) || 'No session is waiting.');
    if (lines.some(({ outcome }) => outcome === 'failed' || outcome === 'capped')) process.exitCode = 1;
  });

const log = new Command('log')
  .description('Show whether autonote is on, and what it has done')
  .option('--limit <n>', 'show at most this many lines', parseCount, 30)
  .option('--json', 'print JSON')
  .action(async ({ limit, json }) => {
    const { enabled, waiting, lines: all } = await carryon.model.autonoteLog();
    const lines = all.slice(-limit);
    const state = `Autonote is ${enabled ? 'on' : 'off'}, with ${count(waiting, 'session')} waiting.`;
    report(json, { enabled, waiting, lines }, () => `${linesTable(lines)}\n\n${state}`.trim());
  });

export const autonote = new Command('autonote')
  .description('Have a model write down what each session learned (off by default, as it costs money)')
  .addCommand(switchTo('on', 'Turn autonote on'))
  .addCommand(switchTo('off', 'Turn autonote off'))
  .addCommand(run)
  .addCommand(log, { isDefault: true });

refuseUnknownCommand(autonote, log);
