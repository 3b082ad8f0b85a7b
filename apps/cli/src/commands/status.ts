import { describeStatus } from '@carryon/engine/text';
import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { report } from '../output.ts';

export const status = new Command('status')
  .description('Show what is installed, what has been saved, and what work was carried over in this folder')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const facts = await carryon.status();
    report(json, facts, () => describeStatus(facts));
  });
