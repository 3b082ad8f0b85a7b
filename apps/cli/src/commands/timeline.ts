import { isAbsolute } from 'node:path';
import { AT_LINE, changeLine } from '@carryon/engine/internal';
import { timeline as timelineOf } from '@carryon/memory';
import { shortPath } from '@carryon/memory/internal';
import { parseCount } from '../arguments.ts';
import { joined, reportHistory } from '../history-output.ts';
import { lookingBack, widerLook, withSelection } from '../look-back.ts';
import { answerWhy } from './why.ts';

export const timeline = lookingBack('timeline')
  .description('List which sessions changed a file and for which request, the latest first')
  .argument('[file]', 'a path, or the end of one (default: every file); with :LINE, as `carryon why`')
  .option('--limit <n>', 'at most this many requests', parseCount, 20)
  .option('--json', 'print JSON')
  .action((path, { limit, json, ...filters }) =>
    path && AT_LINE.test(path)
      ? answerWhy(path, { limit, json, ...filters })
      : withSelection(filters, async (services, selection, { worktree }) => {
          // The same file has another full path in each clone and worktree.
          const file = path && isAbsolute(path) ? shortPath(path, worktree) : path;
          const changes = await timelineOf(services.archive, { ...selection, file, limit });
          const none = `No such change is on record. ${widerLook(filters)}`;
          await reportHistory(services, json, { changes }, joined(changes.map(changeLine), none));
        }),
  );
