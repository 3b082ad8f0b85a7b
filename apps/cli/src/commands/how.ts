import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { reportLines } from '../history-output.ts';
import { lookingBack, widerLook } from '../look-back.ts';
import { TakingPastedText } from '../pasted-text.ts';

export const how = lookingBack('how', TakingPastedText)
  .description('List the commands that have worked for a task, with their flags and folder')
  .argument('<words...>', 'what the command should do, or a part of it')
  .option('--limit <n>', 'show at most this many commands', parseCount, 5)
  .option('--json', 'print JSON')
  .action(async (words, { json, ...filters }) => {
    const none = `No command is known to have worked for that. ${widerLook(filters)}`;
    await reportLines(json, await carryon.history.how(words.join(' '), filters), none);
  });
