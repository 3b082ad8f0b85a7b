import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { reportLines } from '../history-output.ts';
import { lookingBack, widerLook } from '../look-back.ts';

export const timeline = lookingBack('timeline')
  .description('List which sessions changed a file and for which request, the latest first')
  .argument('[file]', 'a path, or the end of one (default: every file); with :LINE it works as `carryon why` does')
  .option('--limit <n>', 'show at most this many requests', parseCount, 20)
  .option('--json', 'print JSON')
  .action(async (path, { json, ...filters }) => {
    const found = await carryon.history.timeline(path, filters);
    await reportLines(json, found, `No such change is on record. ${widerLook(filters)}`);
  });
