import { createReadStream, statSync } from 'node:fs';
import { CarryonError } from '@carryon/core';
import { Command, Option } from '@commander-js/extra-typings';
import { collect, usageError } from '../../arguments.ts';
import { carryon } from '../../carryon.ts';
import { count, report } from '../../output.ts';

const TOOLS = 'remembrall, ccmemo, redmem, deja-claude, lorekeeper or claude-mem';

export const importCommand = new Command('import')
  .description("Bring in another tool's memory or a carryon export, skipping what is already here")
  .argument('<source>', `${TOOLS}; or a file from \`carryon export\`, with - for standard input`)
  .option('--from <folder>', "the tool's folder, if it is not in its usual place")
  .option(
    '--map <name=folder>',
    'say which folder is the project that the tool knows by this name (repeatable)',
    collect,
  )
  .addOption(
    new Option(
      '--scope <scope>',
      "keep this project's notes and plans for yourself, or for the team in the repository",
    ).choices(['personal', 'team'] as const),
  )
  .option('--dry-run', 'say what would come in from a tool, and what would be skipped')
  .option('-y, --yes', 'do not ask')
  .option('--json', 'print JSON')
  .action(async (source, flags) => {
    const importer = (await import('@carryon/importers')).IMPORTERS.find(({ name }) => name === source);
    if (importer) return (await import('./other-tools.ts')).importFrom(importer, flags);

    const { json, yes, ...forTools } = flags;
    if (source !== '-' && statSync(source, { throwIfNoEntry: false })?.isDirectory() !== false) {
      const remedy = `Give one that \`carryon export\` wrote, or name ${TOOLS}.`;
      throw new CarryonError('path-missing', `There is no file at ${source}.`, remedy);
    }
    if (Object.keys(forTools).length > 0)
      throw usageError('That option is for importing from a tool.', 'An export takes only --json.');
    const input = source === '-' ? process.stdin : createReadStream(source);
    const imported = await carryon.data.import(input);
    const refused =
      imported.refused > 0 ? ` Left out ${count(imported.refused, 'forgotten or excluded session')}.` : '';
    report(
      json,
      imported,
      () => `Imported ${count(imported.events, 'new event')} in ${count(imported.sessions, 'session')}.${refused}`,
    );
  });
