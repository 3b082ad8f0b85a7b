import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { reportHistory } from '../history-output.ts';
import { report } from '../output.ts';

export const show = new Command('show')
  .description('Print one search result in full: an event, a note, a plan or a session')
  .argument('<id>', 'an id from `carryon search` or `carryon sessions`; for an event or a session, its start is enough')
  .option('--around <n>', 'also print this many events before and after the event', parseCount)
  .option('--events', 'print every event of the session, in order')
  .option('--prompts', 'print everything that was typed in the session, in order')
  .option('--json', 'print JSON')
  .action(async (id, { around, events, prompts, json }) => {
    const list = events ? 'events' : prompts && 'prompts';
    const { data, text, ids, rejected } = await carryon.history.show(id, { around, list });
    if (ids) await reportHistory(json, { ...data, rejected }, [...(rejected ?? []), text].join('\n'), ids);
    else report(json, data, () => text || 'Nothing was asked in this session. --events shows what it holds.');
  });
