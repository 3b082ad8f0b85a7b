import { CarryonError } from '@carryon/core';
import { findHome, scrubAll, teamStatus } from '@carryon/engine/internal';
import { Command } from '@commander-js/extra-typings';
import { usageError } from '../../arguments.ts';
import { count, remark, report, table } from '../../output.ts';
import { progress } from '../../servers.ts';
import { withServices } from '../../services.ts';
import { environmentUrl } from '../db/administer.ts';
import { teamRows } from './rows.ts';
import { list, share, unshare } from './share.ts';

const NOT_ENROLLED = 'This project is not enrolled, and stays on this machine.';

/** Enrolment is about the user's own store, whatever CARRYON_DATABASE_URL says for now. */
const ownStore = () => ({ storeFile: findHome(process.env).localFile });

const join = new Command('join')
  .description("Enrol this project with a team's server. Its sessions, past and future, go there and stay private.")
  .argument(
    '[url]',
    'your login, as postgres://USER@HOST/DATABASE (default: CARRYON_DATABASE_URL, or the PG* variables)',
  )
  .option('--json', 'print JSON')
  .action((given = environmentUrl(), { json }) =>
    withServices(async (services) => {
      if (!given) throw usageError('No server is named.', 'Give your login, as postgres://USER@HOST/DATABASE.');
      const { team, archive, places } = services;
      const place = await places.of(process.cwd());
      if (await archive.excludes(place))
        throw new CarryonError(
          'excluded',
          'This project is excluded from the archive.',
          'Take it out of memory.exclude.',
        );
      // Saved whole, so that a project's own PG* variables cannot send its sessions elsewhere.
      const url = (await import('@carryon/backend-postgres')).completeUrl(given, process.env);
      const { name: server, tenant, member } = await team.join(place, url);
      await scrubAll(services);
      const [link] = team.links(place);
      const sent = await link?.drain({ everything: true, onProgress: progress() });
      report(json, { project: place.project, server, tenant, member, ...sent }, () =>
        [
          `Enrolled the project in ${place.worktree} with ${tenant}, as ${server}.`,
          `Sent ${count(sent?.sessions ?? 0, 'session')}. Colleagues see only what you share with \`carryon team share\`.`,
        ].join('\n'),
      );
      if (process.env.PGPASSWORD)
        remark('PGPASSWORD was not saved. Put the password in ~/.pgpass, so that every session has it.');
    }, ownStore()),
  );

const leave = new Command('leave')
  .description('Send no more of this project to its server. What is there stays.')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    withServices(async ({ team, places }) => {
      const left = team.leave(await places.of(process.cwd()));
      report(json, { left }, () =>
        left
          ? 'This project now stays on this machine. What the server has of it, shared or not, is still there, and `forget` no longer reaches it.'
          : NOT_ENROLLED,
      );
      if (process.env.CARRYON_DATABASE_URL)
        remark('While CARRYON_DATABASE_URL is set, every project goes to that server.');
    }, ownStore()),
  );

const status = new Command('status')
  .description("Show this project's server, and what is waiting for it; exit with 1 if it cannot be used")
  .option('--json', 'print JSON')
  .action(({ json }) =>
    withServices(async (services) => {
      const facts = await teamStatus(services, await services.places.of(process.cwd()));
      report(json, { enrolled: facts !== undefined, ...facts }, () => (facts ? table(teamRows(facts)) : NOT_ENROLLED));
      if (facts?.problem) process.exitCode = 1;
    }),
  );

const sync = new Command('sync')
  .description('Send what is waiting now, for every enrolled project')
  .option('--here', "only for this project's server")
  .option('--all', 'check every session again, as is needed after the server was restored from a backup')
  .option('--json', 'print JSON')
  .action(({ here, all: everything, json }) =>
    withServices(async (services) => {
      const links = services.team.links(here && (await services.places.of(process.cwd())));
      // Sessions run it with --here, and see to the masking themselves.
      if (!here && links.length > 0) await scrubAll(services, () => ({ isThorough: everything }));
      const results = await Promise.allSettled(links.map((link) => link.drain({ everything, onProgress: progress() })));
      const sent = { sessions: 0, events: 0 };
      for (const result of results) {
        if (result.status === 'rejected') throw result.reason;
        sent.sessions += result.value.sessions;
        sent.events += result.value.events;
      }
      report(json, sent, () =>
        results.length > 0
          ? `Sent ${count(sent.events, 'new event')} in ${count(sent.sessions, 'session')}. Nothing is waiting.`
          : 'No project is enrolled.',
      );
    }),
  );

export const team = new Command('team').description(
  "Keep a project's sessions on a team's server, and share what you choose",
);
for (const command of [join, leave, status, sync, share, unshare, list]) team.addCommand(command);
