import { basename } from 'node:path';
import type { Session } from '@carryon/core';
import { isEmpty } from '@carryon/engine/internal';
import { selectedSessions } from '@carryon/memory/internal';
import { parseCount } from '../arguments.ts';
import { lookingBack, widerLook, withSelection } from '../look-back.ts';
import { localTime, report, table } from '../output.ts';

export const sessions = lookingBack('sessions')
  .description("List this project's sessions, the latest first")
  .option('--limit <n>', 'at most this many (default: 30, or all with --json)', parseCount)
  .option('--json', 'print JSON')
  .action(({ limit, json, ...filters }) =>
    withSelection(
      filters,
      async ({ archive, readers }, selection) => {
        const isImported = (harness: string) => readers.every((reader) => reader.harness !== harness);
        const found: Session[] = [];
        for (const session of await selectedSessions(archive, selection)) {
          if (found.length === limit) break;
          if (session.prompts > 0 || isImported(session.harness) || !(await isEmpty({ archive }, session.id)))
            found.push(await archive.masked(session, session));
        }
        report(json, { sessions: found }, () => {
          if (found.length === 0) return `No sessions yet. ${widerLook(filters)}`;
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
      },
      { needsReaders: true },
    ),
  );
