import { basename } from 'node:path';
import { sessionTitle } from '@carryon/engine/text';
import { parseCount } from '../arguments.ts';
import { carryon } from '../carryon.ts';
import { lookingBack, widerLook } from '../look-back.ts';
import { localTime, report, table } from '../output.ts';
import { listedId } from '../session-ids.ts';

export const sessions = lookingBack('sessions')
  .description("List this project's sessions, the latest first")
  .option('--limit <n>', 'show at most this many (default: 30, or all with --json)', parseCount)
  .option('--json', 'print JSON')
  .action(async ({ json, ...filters }) => {
    const found = await carryon.history.sessions(filters);
    report(json, { sessions: found }, () => {
      if (found.length === 0) return `No session was found. ${widerLook(filters)}`;
      const rows = found
        .slice(0, filters.limit ?? 30)
        .map(({ id, updatedAt, prompts, worktree, author, ...session }) => [
          listedId(id),
          localTime(updatedAt),
          String(prompts),
          basename(worktree),
          (author ? `${author}: ` : '') + sessionTitle(session),
        ]);
      const more =
        found.length > rows.length ? `\n${found.length - rows.length} more are not shown; --limit shows more.` : '';
      return (
        table(rows, {
          head: ['SESSION', 'LAST ACTIVE', 'PROMPTS', 'FOLDER', 'FIRST PROMPT'],
          cut: ['FOLDER', 'FIRST PROMPT'],
        }) + more
      );
    });
  });
