import { pipeline } from 'node:stream/promises';
import { exportJsonLines, exportMarkdown } from '@carryon/memory';
import { selectedSessions } from '@carryon/memory/internal';
import { Option } from '@commander-js/extra-typings';
import { lookingBack, widerLook, withSelection } from '../look-back.ts';
import { count, remark } from '../output.ts';

export const exportCommand = lookingBack('export')
  .description("Print this project's sessions, as JSON Lines that import again whole or as Markdown")
  .addOption(new Option('--format <format>').choices(['jsonl', 'markdown'] as const).default('jsonl' as const))
  .action(({ format, ...filters }) =>
    withSelection(filters, async ({ archive }, selection) => {
      const sessions = (await selectedSessions(archive, selection))
        .filter(({ author }) => !author)
        .sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.id.localeCompare(b.id));
      await pipeline((format === 'jsonl' ? exportJsonLines : exportMarkdown)(archive, sessions), process.stdout, {
        end: false,
      });
      remark(`Exported ${count(sessions.length, 'session')}.${sessions.length > 0 ? '' : ` ${widerLook(filters)}`}`);
    }),
  );
