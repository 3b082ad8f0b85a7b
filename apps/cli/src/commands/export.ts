import { pipeline } from 'node:stream/promises';
import { Option } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { lookingBack, widerLook } from '../look-back.ts';
import { count, remark } from '../output.ts';

export const exportCommand = lookingBack('export')
  .description("Print this project's sessions, as Markdown or as JSON Lines that `carryon import` reads")
  .addOption(
    new Option('--format <format>', 'how to print them')
      .choices(['jsonl', 'markdown'] as const)
      .default('jsonl' as const),
  )
  .action(async (request) => {
    const sessions = await carryon.history.export((text) => pipeline(text, process.stdout, { end: false }), request);
    remark(`Exported ${count(sessions, 'session')}.${sessions > 0 ? '' : ` ${widerLook(request)}`}`);
  });
