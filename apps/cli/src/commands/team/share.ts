import { CarryonError, oneLine, type Place } from '@carryon/core';
import {
  findSession,
  listPublished,
  publishHandoff,
  publishNote,
  type Services,
  scrubAll,
  serverOf,
  withdraw,
  writeHandoff,
} from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { agreed } from '../../ask.ts';
import { count, localTime, report, table } from '../../output.ts';
import { binaryConsent, remarkOnOmissions } from '../../patches.ts';
import { withServices } from '../../services.ts';
import { sessionAtHand } from '../../session-at-hand.ts';

const here = (run: (services: Services, place: Place) => Promise<void>) =>
  withServices(async (services) => run(services, await services.places.of(process.cwd())));

const shareHandoff = new Command('handoff')
  .description('Share a handoff as it is now, with its patch. Its session stays private.')
  .argument('[id]', 'the session (default: the one that this is run from, or the latest in this worktree)')
  .option('--binary', 'agree to share binary files')
  .option('--json', 'print JSON')
  .action((named, { binary, json }) =>
    here(async (services) => {
      const id = named === undefined ? await sessionAtHand(services) : (await findSession(services, named)).id;
      const handoff = id && (await writeHandoff(services, id, 'request'));
      if (!handoff) throw new CarryonError('nothing-to-hand-off', 'No session has done any work here.', 'Name one.');
      const { project, worktree } = await findSession(services, id);
      const omitted = await publishHandoff(services, handoff, { project, worktree }, binaryConsent(binary));
      report(json, { sessionId: id, omitted }, () => `Shared. A colleague carries on with: carryon replay ${id}`);
      remarkOnOmissions(omitted);
    }),
  );

const shareNote = new Command('note')
  .description('Share a note, doc or ADR as it is now, without putting it in the repository')
  .argument('<entry>', 'as `carryon note list` names it')
  .option('--json', 'print JSON')
  .action((wanted, { json }) =>
    here(async (services, place) => {
      const { openLibrary } = await import('@carryon/engine/internal/knowledge');
      const { findEntry } = await import('@carryon/memory/knowledge');
      const { name, title, kind, status, tags, body } = findEntry(await openLibrary(services, place), wanted);
      const text = `# ${title}\n\n${[kind, status, ...tags].join(', ')}\n\n${body}`;
      await publishNote(services, place, { name, title, text });
      report(json, { name, title }, () => `Shared "${title}". Colleagues find it with \`carryon search\`.`);
    }),
  );

const shareSessions = new Command('sessions')
  .description('Let the team read and search all of your sessions of this project, past and future')
  .option('--yes', 'do not ask')
  .option('--json', 'print JSON')
  .action(({ yes, json }) =>
    here(async (services, place) => {
      await scrubAll(services);
      const server = await serverOf(services, place);
      const sessions = (await server.store.sessions({ project: place.project })).length;
      const what = `your ${count(sessions, 'session')} of this project, and all later ones`;
      const shared = await agreed(`Let everyone in ${server.tenant} read ${what}?`, yes);
      if (shared) await server.shareProject(place.project, true);
      report(json, { shared, sessions }, () =>
        shared ? `Everyone in ${server.tenant} can now read ${what}.` : 'Nothing was changed.',
      );
    }),
  );

export const share = new Command('share').description(
  'Show a handoff, a note or all sessions of this project to the team',
);
for (const command of [shareHandoff, shareNote, shareSessions]) share.addCommand(command);

const unshareOne = (kind: 'handoff' | 'note') =>
  new Command(kind)
    .description(`Take back a ${kind}`)
    .argument('<name>', 'as `carryon team list` gives it')
    .option('--json', 'print JSON')
    .action((name, { json }) =>
      here(async (services, place) => {
        const item = await withdraw(services, place, kind, name);
        report(json, item, () => `The ${kind} ${item.name} is no longer shared.`);
      }),
    );

const unshareSessions = new Command('sessions')
  .description('Make your sessions of this project private again')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    here(async (services, place) => {
      await (await serverOf(services, place, { sendFirst: false })).shareProject(place.project, false);
      report(json, { shared: false }, () => 'Your sessions of this project are private.');
    }),
  );

export const unshare = new Command('unshare').description('Take back what you shared');
for (const command of [unshareOne('handoff'), unshareOne('note'), unshareSessions]) unshare.addCommand(command);

export const list = new Command('list')
  .description("List this project's shared handoffs and notes, the latest first")
  .option('--json', 'print JSON')
  .action(({ json }) =>
    here(async (services, place) => {
      await serverOf(services, place, { sendFirst: false });
      const shared = await listPublished(services, place);
      const rows = shared.map(({ kind, id, name, author = 'you', at, title }) => [
        kind,
        oneLine(kind === 'note' ? id : name, 200),
        author,
        localTime(at),
        title,
      ]);
      report(json, { shared }, () =>
        rows.length > 0
          ? table([['KIND', 'ID', 'BY', 'SHARED', 'TITLE'], ...rows])
          : 'Nothing has been shared from this project.',
      );
    }),
  );
