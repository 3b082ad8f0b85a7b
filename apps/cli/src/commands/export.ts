import { pipeline } from 'node:stream/promises';
import { Option } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { lookingBack, widerLook } from '../look-back.ts';
import { count, remark } from '../output.ts';

export const exportCommand = lookingBack('export')
  .description("Print this project's sessions, as JSON Lines that import again whole or as Markdown")
  .addOption(new Option('--format <format>').choices(['jsonl', 'markdown'] as const).default('jsonl' as const))
  .action(async (request) => {
    const sessions = await carryon.history.export((text) => pipeline(text, process.stdout, { end: false }), request);
    remark(`Exported ${count(sessions, 'session')}.${sessions > 0 ? '' : ` ${widerLook(request)}`}`);
  });
