import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { report } from '../output.ts';

export const reject = new Command('reject')
  .description('Mark a past event or session as no longer right, so that whoever finds it is told why')
  .argument('<id>', 'the id of the event or session, as `carryon search` prints it')
  .argument('[reason...]', 'what is wrong with it')
  .option('--undo', 'take the mark back')
  .option('--json', 'print JSON')
  .action(async (given, words, { undo, json }) => {
    const id = await carryon.history.reject(given, undo ? undefined : words.join(' '));
    report(json, { id, rejected: !undo }, () =>
      undo ? `${id} is no longer rejected.` : `${id} is marked as rejected.`,
    );
  });
