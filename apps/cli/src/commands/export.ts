import { pipeline } from 'node:stream/promises';
import { exportJsonLines, exportMarkdown } from '@carryon/memory';
import { Command, Option } from '@commander-js/extra-typings';
import { count, remark } from '../output.ts';
import { scopeOf } from '../selection.ts';
import { withHistory } from '../services.ts';

export const exportCommand = new Command('export')
  .description("Print this project's sessions, as JSON Lines that import again whole or as Markdown")
  .option('--all', 'of every project')
  .option('--session <id>', 'only this session')
  .addOption(new Option('--format <format>').choices(['jsonl', 'markdown'] as const).default('jsonl' as const))
  .action(({ format, ...selection }) =>
    withHistory(selection.all || selection.session !== undefined, async (services) => {
      const { archive } = services;
      const { project, sessionId } = await scopeOf(services, selection);
      const sessions = (await archive.store.sessions({ project, idPrefix: sessionId }))
        .filter(({ id, author }) => id === (sessionId ?? id) && !author)
        .sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.id.localeCompare(b.id));
      await pipeline((format === 'jsonl' ? exportJsonLines : exportMarkdown)(archive, sessions), process.stdout, {
        end: false,
      });
      remark(
        `Exported ${count(sessions.length, 'session')}.${sessions.length > 0 || selection.all ? '' : ' --all takes every project.'}`,
      );
    }),
  );
