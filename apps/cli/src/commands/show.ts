import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { reportHistory } from '../history-output.ts';
import { report } from '../output.ts';

export const show = new Command('show')
  .description("Print an event, a note or a plan whole, or a session's record with nothing cut")
  .argument('<id>', "as a search gives it; the start of an event's or a session's is enough")
  .option('--around <n>', 'for an event: also this many on either side', parseCount)
  .option('--events', 'for a session: every event, in order')
  .option('--prompts', 'for a session: everything that was typed, in order')
  .option('--json', 'print JSON')
  .action(async (id, { around, events, prompts, json }) => {
    const list = events ? 'events' : prompts && 'prompts';
    const { data, text, ids, rejected } = await carryon.history.show(id, { around, list });
    if (ids) await reportHistory(json, { ...data, rejected }, [...(rejected ?? []), text].join('\n'), ids);
    else report(json, data, () => text || 'Nothing was asked in this session. --events shows what it holds.');
  });
