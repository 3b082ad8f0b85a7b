import { oneLine } from '@carryon/core';
import { Command } from '@commander-js/extra-typings';
import { agreed } from '../../ask.ts';
import { carryon } from '../../carryon.ts';
import { count, localTime, report, table } from '../../output.ts';
import { binaryConsent, remarkOnOmissions } from '../../patches.ts';

const shareHandoff = new Command('handoff')
  .description('Share a handoff as it is now, with its patch. Its session stays private.')
  .argument('[id]', 'the session (default: the one that this is run from, or the latest in this folder)')
  .option('--binary', 'agree to share binary files')
  .option('--json', 'print JSON')
  .action(async (named, { binary, json }) => {
    const { sessionId, omitted } = await carryon.team.shareHandoff(named, binaryConsent(binary));
    report(json, { sessionId, omitted }, () => `Shared. A colleague carries on with: carryon replay ${sessionId}`);
    remarkOnOmissions(omitted);
  });

const shareNote = new Command('note')
  .description('Share a note, doc or ADR as it is now, without putting it in the repository')
  .argument('<entry>', 'its id from `carryon note list`')
  .option('--json', 'print JSON')
  .action(async (wanted, { json }) => {
    const { name, title } = await carryon.team.shareNote(wanted);
    report(json, { name, title }, () => `Shared "${title}". Colleagues find it with \`carryon search\`.`);
  });

const shareSessions = new Command('sessions')
  .description('Let the team read and search all of your sessions of this project, past and future')
  .option('--yes', 'do not ask')
  .option('--json', 'print JSON')
  .action(async ({ yes, json }) => {
    const what = (sessions: number) => `your ${count(sessions, 'session')} of this project, and all later ones`;
    const { shared, tenant, sessions } = await carryon.team.shareSessions((asked) =>
      agreed(`Let everyone in ${asked.tenant} read ${what(asked.sessions)}?`, yes),
    );
    report(json, { shared, sessions }, () =>
      shared ? `Everyone in ${tenant} can now read ${what(sessions)}.` : 'Nothing was changed.',
    );
  });

export const share = new Command('share').description(
  'Show a handoff, a note or all sessions of this project to the team',
);
for (const command of [shareHandoff, shareNote, shareSessions]) share.addCommand(command);

const unshareOne = (kind: 'handoff' | 'note') =>
  new Command(kind)
    .description(`Take back a ${kind}`)
    .argument('<name>', 'its id from `carryon team list`')
    .option('--json', 'print JSON')
    .action(async (name, { json }) => {
      const item = await carryon.team.unshare(kind, name);
      report(json, item, () => `The ${kind} ${item.name} is no longer shared.`);
    });

const unshareSessions = new Command('sessions')
  .description('Make your sessions of this project private again')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    await carryon.team.unshareSessions();
    report(json, { shared: false }, () => 'Your sessions of this project are private.');
  });

export const unshare = new Command('unshare').description('Take back what you shared');
for (const command of [unshareOne('handoff'), unshareOne('note'), unshareSessions]) unshare.addCommand(command);

export const list = new Command('list')
  .description("List this project's shared handoffs and notes, the latest first")
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const shared = await carryon.team.list();
    const rows = shared.map(({ kind, id, name, author = 'you', at, title }) => [
      kind,
      oneLine(kind === 'note' ? id : name, 200),
      author,
      localTime(at),
      title,
    ]);
    report(json, { shared }, () =>
      rows.length > 0
        ? table(rows, { head: ['KIND', 'ID', 'BY', 'SHARED', 'TITLE'], cut: ['TITLE'] })
        : 'Nothing has been shared from this project.',
    );
  });
