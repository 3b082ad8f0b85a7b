import { isAbsolute } from 'node:path';
import { changeLine } from '@carryon/engine/internal';
import { timeline as timelineOf } from '@carryon/memory';
import { shortPath } from '@carryon/memory/internal';
import { Command } from '@commander-js/extra-typings';
import { parseCount, parseMoment } from '../arguments.ts';
import { joined, reportHistory } from '../history-output.ts';
import { withHistory } from '../services.ts';

export const timeline = new Command('timeline')
  .description('List which sessions changed a file and for which request, the latest first')
  .argument('[file]', 'a path, or the end of one (default: every file)')
  .option('--all', 'in every project')
  .option('--since <when>', 'from a date (2026-03-01), or within a span (7d)', parseMoment)
  .option('--limit <n>', 'at most this many requests', parseCount, 20)
  .option('--json', 'print JSON')
  .action((path, { all, json, ...options }) =>
    withHistory(all, async (services) => {
      const { project, worktree } = await services.places.of(process.cwd());
      // The same file has another full path in each clone and worktree.
      const file = path && isAbsolute(path) ? shortPath(path, worktree) : path;
      const changes = await timelineOf(services.archive, { ...options, file, project: all ? undefined : project });
      const none = `No such change is on record.${all ? '' : ' --all looks in every project.'}`;
      await reportHistory(services, json, { changes }, joined(changes.map(changeLine), none));
    }),
  );
