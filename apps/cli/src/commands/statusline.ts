import { Command, Option } from '@commander-js/extra-typings';
import { usageError } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { BUILT_IN, CARRYON } from '../harnesses.ts';
import { readWhole } from '../input.ts';
import { print, report } from '../output.ts';

export const statusline = new Command('statusline')
  .description("Print the gauge for Claude Code's status line, from the JSON that it sends on standard input")
  .option('--after <command>', 'first run this status line with the same input, and add the gauge to its output')
  .addOption(
    new Option('--setup', "make this Claude Code's status line, keeping the present one working").conflicts('remove'),
  )
  .option('--remove', 'undo --setup')
  .option('--json', 'print the figures as JSON')
  .action(async ({ after, setup, remove, json }) => {
    const { env } = process;
    const line = await BUILT_IN.find(({ statusLine }) => statusLine)?.statusLine?.(env);
    if (!line) throw new Error('No harness has a status line.');
    if (setup)
      return print(
        line.setUp(CARRYON) ? 'The status line now shows the gauge. --remove undoes that.' : 'It is already set up.',
      );
    if (remove) return print(line.remove() ? 'The status line is as it was.' : 'It was not set up.');
    if (process.stdin.isTTY)
      throw usageError('This command is run by Claude Code.', 'Set that up with `carryon statusline --setup`.');

    const input = String(await readWhole(process.stdin));
    // Printed first, so that nothing that goes wrong below takes the user's own line away.
    const theirs = after ? line.run(after, input) : '';
    if (!json) process.stdout.write(theirs);
    if (carryon.isDisabled) return;

    const { sessionId, report: figures } = line.read(input);
    const gauge = await carryon.gauge.statusLine(sessionId, figures);
    if (json) return report(json, { reading: gauge?.reading ?? null }, () => '');
    process.stdout.write(gauge ? `${theirs ? '  ' : ''}${gauge.text}\n` : '\n');
  });
