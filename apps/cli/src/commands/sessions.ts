import { basename } from 'node:path';
import type { Session } from '@carryon/core';
import { isEmpty } from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../arguments.ts';
import { localTime, report, table } from '../output.ts';
import { withHistory } from '../services.ts';

export const sessions = new Command('sessions')
  .description("List this project's sessions, the latest first")
  .option('--all', 'of every project')
  .option('--limit <n>', 'at most this many (default: 30, or all with --json)', parseCount)
  .option('--json', 'print JSON')
  .action(({ all, limit, json }) =>
    withHistory(all, async ({ archive, places, readers }) => {
      const isImported = (harness: string) => readers.every((reader) => reader.harness !== harness);
      const project = all ? undefined : (await places.of(process.cwd())).project;
      const found: Session[] = [];
      for (const session of await archive.store.sessions({ project })) {
        if (found.length === limit) break;
        if (session.prompts > 0 || isImported(session.harness) || !(await isEmpty({ archive }, session.id)))
          found.push(await archive.masked(session, session));
      }
      report(json, { sessions: found }, () => {
        if (found.length === 0)
          return `No sessions yet. Try ${all ? '`carryon ingest`' : '`carryon sessions --all`, or `carryon ingest`'}.`;
        const rows = found
          .slice(0, limit ?? 30)
          .map(({ id, updatedAt, prompts, worktree, harness, author, title }) => [
            id,
            localTime(updatedAt),
            String(prompts),
            basename(worktree),
            (author ? `${author}: ` : '') +
              (title ?? (isImported(harness) ? `(from ${harness})` : '(carried on with nothing typed)')),
          ]);
        const more = found.length > rows.length ? `\n${found.length - rows.length} more: use --limit.` : '';
        return table([['SESSION', 'LAST ACTIVE', 'PROMPTS', 'FOLDER', 'FIRST PROMPT'], ...rows]) + more;
      });
    }),
  );
