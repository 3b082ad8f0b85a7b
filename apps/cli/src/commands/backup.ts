import { Command } from '@commander-js/extra-typings';
import { carryon } from '../carryon.ts';
import { count, localTime, remark, report } from '../output.ts';

export const backup = new Command('backup')
  .description('Copy the archive, notes, plans, settings and vault to a new folder, even while sessions run')
  .argument('<folder>', 'a new or empty folder')
  .option('--no-vault', 'leave out the vault and its key, without which no placeholder or patch can be restored')
  .option('--json', 'print JSON')
  .action(async (folder, { vault, json }) => {
    const written = await carryon.data.backup(folder, { vault });
    const size = `${count(written.files, 'file')}, ${(written.bytes / 1e6).toFixed(1)} MB`;
    report(json, written, () => `Backed up ${size}, to ${written.folder}.`);
    if (written.hasVault) remark('It holds the vault and its key, so keep it as you would the secrets themselves.');
  });

export const restore = new Command('restore')
  .description('Bring back from a backup what this machine lacks, without overwriting anything')
  .argument('<folder>', 'a folder that `carryon backup` wrote')
  .option('--json', 'print JSON')
  .action(async (folder, { json }) => {
    const restored = await carryon.data.restore(folder);
    const { createdAt, sessions, events, files, differing } = restored;
    report(json, restored, () =>
      [
        `Restored ${count(events, 'event')} in ${count(sessions, 'session')}, and ${count(files, 'file')}, from the backup of ${localTime(createdAt)}.`,
        ...(differing.length > 0 ? ["These differ from the backup's copies, and were left as they are:"] : []),
        ...differing.map((path) => `  ${path}`),
      ].join('\n'),
    );
  });
