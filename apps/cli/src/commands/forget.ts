import { forgetBaton } from '@carryon/engine';
import { Command } from '@commander-js/extra-typings';
import { report } from '../output.ts';
import { withServices } from '../services.ts';

export const forget = new Command('forget')
  .description('Make the next start fresh')
  .requiredOption('--baton', 'deliver none of the work done in this worktree so far; nothing is deleted')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    withServices(async (services) => {
      const { worktree, freshAt } = await forgetBaton(services, process.cwd());
      report(
        json,
        { worktree, freshAt },
        () => `The next session in ${worktree} starts fresh. \`carryon replay\` still brings earlier work back.`,
      );
    }),
  );
