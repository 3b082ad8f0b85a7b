import { lookUp, reject as markRejected } from '@carryon/memory';
import { Command } from '@commander-js/extra-typings';
import { report } from '../output.ts';
import { withHistory } from '../services.ts';

export const reject = new Command('reject')
  .description('Mark a past event or session as no longer right, so that whoever finds it is told why')
  .argument('<id>', 'as a search gives it')
  .argument('[reason...]', 'what is wrong with it')
  .option('--undo', 'take the mark back')
  .option('--json', 'print JSON')
  .action((given, words, { undo, json }) =>
    withHistory(true, async ({ archive }) => {
      const target = await lookUp(archive.store, given);
      await markRejected(archive, target, undo ? undefined : words.join(' '));
      const { id } = target;
      report(json, { id, rejected: !undo }, () =>
        undo ? `${id} is no longer rejected.` : `${id} is marked as rejected.`,
      );
    }),
  );
