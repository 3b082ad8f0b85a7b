import { describeHealth } from '@carryon/engine/text';
import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { report } from '../output.ts';

export const health = new Command('health')
  .description('Show how well a session is going, what to do about it, and which files it works on')
  .argument('[id]', 'the session (default: the one that this is run from, or the latest in this folder)')
  .option('--json', 'print JSON')
  .action(async (id, { json }) => {
    const [facts, config] = [await carryon.gauge.health(id), await carryon.settings.read()];
    report(json, facts, () => describeHealth(facts, config));
  });
