import { Command, Option } from '@commander-js/extra-typings';
import { usageError } from '../arguments.ts';
import { CARRYON } from '../harnesses.ts';
import { print } from '../output.ts';
import { claudeStatusLine, printStatusLine } from '../status-line.ts';

export const statusline = new Command('statusline')
  .description("Print the gauge for Claude Code's status line, from the JSON that it sends on standard input")
  .option('--after <command>', 'first run this status line with the same input, and add the gauge to its output')
  .addOption(
    new Option('--setup', "make this Claude Code's status line, keeping the present one working").conflicts('remove'),
  )
  .option('--remove', 'undo --setup')
  .option('--json', 'print the figures as JSON')
  .action(async ({ after, setup, remove, json }) => {
    const line = await claudeStatusLine();
    if (setup)
      return print(
        (await line.setUp(CARRYON))
          ? 'The status line now shows the gauge. --remove undoes that.'
          : 'It is already set up.',
      );
    if (remove) return print((await line.remove()) ? 'The status line is as it was.' : 'It was not set up.');
    if (process.stdin.isTTY)
      throw usageError('This command is run by Claude Code.', 'Set that up with `carryon statusline --setup`.');
    await printStatusLine({ after, json });
  });
