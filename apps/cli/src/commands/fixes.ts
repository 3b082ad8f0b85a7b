import { text } from 'node:stream/consumers';
import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { reportLines } from '../history-output.ts';
import { lookingBack, widerLook } from '../look-back.ts';
import { TakingPastedText } from '../pasted-text.ts';

export const fixes = lookingBack('fixes', TakingPastedText)
  .description('Show what got past an error before. With no error, list those that keep coming back.')
  .argument('[error...]', "a message, some words of one, or - for a command's output on standard input")
  .option('--limit <n>', 'show at most this many errors', parseCount, 5)
  .option('--json', 'print JSON')
  .showHelpAfterError('An error that starts with a dash goes after --, as in: carryon fixes -- --- FAIL: TestCart')
  .action(async (words, { json, ...filters }) => {
    const typed = words.length > 0 ? words.join(' ') : undefined;
    const error = typed === '-' ? await text(process.stdin) : typed;
    const none = `${error ? 'No session has met that error.' : 'No error has come back.'} ${widerLook(filters)}`;
    await reportLines(json, await carryon.history.fixes(error, filters), none);
  });
