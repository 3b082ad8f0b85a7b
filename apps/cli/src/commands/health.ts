import { describeHealth } from '@carryon/engine/text';
import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { report } from '../output.ts';

export const health = new Command('health')
  .description("Show a session's health, with each cause and what to do, and its working set")
  .argument('[id]', 'the session (default: the one that this is run from, or the latest in this worktree)')
  .option('--json', 'print JSON')
  .action(async (id, { json }) => {
    const [facts, config] = [await carryon.gauge.health(id), await carryon.settings.read()];
    report(json, facts, () => describeHealth(facts, config));
  });
