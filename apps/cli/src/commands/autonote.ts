import { setTimeout as sleep } from 'node:timers/promises';
import { shortId } from '@carryon/core';
import { findHome, findSession, writeSetting } from '@carryon/engine/internal';
import type { AutonoteLine } from '@carryon/engine/internal/knowledge';
import { Command, Option } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { harnessModels } from '../harnesses.ts';
import { count, localTime, report, table } from '../output.ts';
import { withServices } from '../services.ts';

/** A harness writes its last lines after it has said that the session is over. */
const TRANSCRIPT_LAG_MS = 1000;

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
    .action(({ json }) =>
      withServices(async ({ config: { model } }) => {
        const enabled = writeSetting(findHome(process.env).configFile, 'autonote.enabled', String(name === 'on'));
        const cap = `${count(model.dailyCalls, 'call')} and ${count(model.dailyTokens, 'token')} a day`;
        const on = `Autonote is on for sessions that start from now on. It calls a model, which costs money: at most ${cap}.`;
        report(json, { enabled }, () => (enabled ? on : 'Autonote is off.'));
      }),
    );

const run = new Command('run')
  .description('Deal now with the sessions that are waiting, those that failed among them')
  .option('--session <id>', 'with this one instead, however short it was')
  // What carryon itself runs after a session: only if autonote is on, and with no failures tried again.
  .addOption(new Option('--due').conflicts('session').hideHelp())
  .option('--json', 'print JSON')
  .action(({ session, due, json }) =>
    withServices(async (services) => {
      const { runAutonote } = await import('@carryon/engine/internal/knowledge');
      if (due) await sleep(TRANSCRIPT_LAG_MS);
      const named = session === undefined ? undefined : { session: (await findSession(services, session)).id };
      const isOff = due && !services.config.autonote.enabled;
      const lines = isOff ? [] : await runAutonote(services, await harnessModels(), named ?? (due ? 'due' : 'waiting'));
      report(json, { lines }, () => linesTable(lines) || 'No session is waiting.');
      if (lines.some(({ outcome }) => outcome === 'failed' || outcome === 'capped')) process.exitCode = 1;
    }),
  );

const log = new Command('log')
  .description('Show whether it is on, and what it has done')
  .option('--limit <n>', 'the last so many lines', parseCount, 30)
  .option('--json', 'print JSON')
  .action(({ limit, json }) =>
    withServices(async (services) => {
      const journal = new (await import('@carryon/engine/internal/knowledge')).AutonoteLog(services);
      const { enabled } = services.config.autonote;
      const lines = journal.lines().slice(-limit);
      const waiting = journal.waiting().length;
      const state = `Autonote is ${enabled ? 'on' : 'off'}, with ${count(waiting, 'session')} waiting.`;
      report(json, { enabled, waiting, lines }, () => `${linesTable(lines)}\n\n${state}`.trim());
    }),
  );

export const autonote = new Command('autonote')
  .description('Have a model write down what each session learned (off by default, as it costs money)')
  .addCommand(switchTo('on', 'Turn it on'))
  .addCommand(switchTo('off', 'Turn it off'))
  .addCommand(run)
  .addCommand(log, { isDefault: true });
