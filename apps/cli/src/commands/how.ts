import { recipeLine } from '@carryon/engine/internal';
import { how as howOf } from '@carryon/memory';
import { parseCount } from '../arguments.ts';
import { joined, reportHistory } from '../history-output.ts';
import { lookingBack, widerLook, withSelection } from '../look-back.ts';

export const how = lookingBack('how')
  .description('List the commands that have worked for a task, with their flags and folder')
  .argument('<words...>', 'what the command should do, or a part of it')
  .option('--limit <n>', 'at most this many commands', parseCount, 5)
  .option('--json', 'print JSON')
  .action((words, { limit, json, ...filters }) =>
    withSelection(filters, async (services, selection) => {
      const commands = await howOf(services.archive, words.join(' '), { ...selection, limit });
      const lines = commands.map((each) => recipeLine(each, { withProject: !selection.project }));
      const none = `No command is known to have worked for that. ${widerLook(filters)}`;
      await reportHistory(services, json, { commands }, joined(lines, none));
    }),
  );
