import { createReadStream, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { CarryonError } from '@carryon/core';
import { exportJsonLines, exportMarkdown, importArchive } from '@carryon/memory';
import { Command, Option } from '@commander-js/extra-typings';
import { count, remark, report } from '../output.ts';
import { scopeOf } from '../selection.ts';
import { withServices } from '../services.ts';

export const exportCommand = new Command('export')
  .description("Print this project's sessions, as JSON Lines that import again whole or as Markdown")
  .option('--all', 'of every project')
  .option('--session <id>', 'only this session')
  .addOption(new Option('--format <format>').choices(['jsonl', 'markdown'] as const).default('jsonl' as const))
  .action(({ format, ...selection }) =>
    withServices(async (services) => {
      const { archive } = services;
      const { project, sessionId } = await scopeOf(services, selection);
      const sessions = (await archive.store.sessions({ project, idPrefix: sessionId }))
        .filter(({ id }) => id === (sessionId ?? id))
        .sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.id.localeCompare(b.id));
      await pipeline((format === 'jsonl' ? exportJsonLines : exportMarkdown)(archive, sessions), process.stdout, {
        end: false,
      });
      remark(
        `Exported ${count(sessions.length, 'session')}.${sessions.length > 0 || selection.all ? '' : ' --all takes every project.'}`,
      );
    }),
  );

export const importCommand = new Command('import')
  .description('Read an export into the archive; what is there already is skipped')
  .argument('<file>', 'JSON Lines from `carryon export`, or - for standard input')
  .option('--json', 'print JSON')
  .action((file, { json }) =>
    withServices(async ({ archive }) => {
      if (file !== '-' && statSync(file, { throwIfNoEntry: false })?.isDirectory() !== false)
        throw new CarryonError('path-missing', `There is no file at ${file}.`, 'Give one that `carryon export` wrote.');
      const input = file === '-' ? process.stdin : createReadStream(file);
      const imported = await importArchive(archive, createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }));
      const refused =
        imported.refused > 0 ? ` Left out ${count(imported.refused, 'forgotten or excluded session')}.` : '';
      report(
        json,
        imported,
        () => `Imported ${count(imported.events, 'new event')} in ${count(imported.sessions, 'session')}.${refused}`,
      );
    }),
  );
