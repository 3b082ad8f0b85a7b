import { text } from 'node:stream/consumers';
import { errorLine } from '@carryon/engine/internal';
import { fixes as fixesOf } from '@carryon/memory';
import { parseCount } from '../arguments.ts';
import { joined, reportHistory } from '../history-output.ts';
import { lookingBack, widerLook, withSelection } from '../look-back.ts';

export const fixes = lookingBack('fixes')
  .description('Show what got past an error before, or with none the errors that keep coming back')
  .argument('[error...]', "a message, some words of one, or - for a command's output on standard input")
  .option('--limit <n>', 'at most this many errors', parseCount, 5)
  .option('--json', 'print JSON')
  .showHelpAfterError('An error that starts with a dash goes after --, as in: carryon fixes -- --- FAIL: TestCart')
  .action((words, { limit, json, ...filters }) =>
    withSelection(filters, async (services, selection) => {
      const typed = words.length > 0 ? words.join(' ') : undefined;
      const error = typed === '-' ? await text(process.stdin) : typed;
      const errors = await fixesOf(services.archive, { ...selection, error, limit });
      const none = `${error ? 'No session has met that error.' : 'No error has come back.'} ${widerLook(filters)}`;
      const lines = errors.map((each) => errorLine(each, { withProject: !selection.project }));
      await reportHistory(services, json, { errors }, joined(lines, none));
    }),
  );
