import { teamRows } from '@carryon/engine/text';
import { Command } from '@commander-js/extra-typings';
import { usageError } from '../../arguments.ts';
import { carryon } from '../../carryon.ts';
import { count, remark, report, table } from '../../output.ts';
import { progressLines } from '../../progress.ts';
import { environmentUrl } from '../db/administer.ts';
import { list, share, unshare } from './share.ts';

const NOT_ENROLLED = 'This project is not enrolled, and stays on this machine.';

const join = new Command('join')
  .description("Enrol this project with a team's server. Its sessions, past and future, go there and stay private.")
  .argument(
    '[url]',
    'your login, as postgres://USER@HOST/DATABASE (default: CARRYON_DATABASE_URL, or the PG* variables)',
  )
  .option('--json', 'print JSON')
  .action(async (given = environmentUrl(), { json }) => {
    if (!given) throw usageError('No server is named.', 'Give your login, as postgres://USER@HOST/DATABASE.');
    // Saved whole, so that a project's own PG* variables cannot send its sessions elsewhere.
    const url = (await import('@carryon/backend-postgres')).completeUrl(given, process.env);
    const { worktree, ...joined } = await carryon.team.join(url, progressLines('session'));
    const { tenant, server, sessions = 0 } = joined;
    report(json, joined, () =>
      [
        `Enrolled the project in ${worktree} with ${tenant}, as ${server}.`,
        `Sent ${count(sessions, 'session')}. Colleagues see only what you share with \`carryon team share\`.`,
      ].join('\n'),
    );
    if (process.env.PGPASSWORD)
      remark('PGPASSWORD was not saved. Put the password in ~/.pgpass, so that every session has it.');
  });

const leave = new Command('leave')
  .description('Stop sending this project to its server. What is already there stays.')
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const left = await carryon.team.leave();
    report(json, { left }, () =>
      left
        ? 'This project now stays on this machine. What the server has of it, shared or not, is still there, and `forget` no longer reaches it.'
        : NOT_ENROLLED,
    );
    if (process.env.CARRYON_DATABASE_URL)
      remark('While CARRYON_DATABASE_URL is set, every project goes to that server.');
  });

const status = new Command('status')
  .description("Show this project's server, and what is waiting for it; exit with 1 if it cannot be used")
  .option('--json', 'print JSON')
  .action(async ({ json }) => {
    const facts = await carryon.team.status();
    report(json, { enrolled: facts !== undefined, ...facts }, () => (facts ? table(teamRows(facts)) : NOT_ENROLLED));
    if (facts?.problem) process.exitCode = 1;
  });

const sync = new Command('sync')
  .description('Send what is waiting now, for every enrolled project')
  .option('--here', "send only to this project's server")
  .option('--all', 'check every session again, as is needed after the server was restored from a backup')
  .option('--json', 'print JSON')
  .action(async ({ here, all: everything, json }) => {
    const sent = await carryon.team.sync({ here, everything, onProgress: progressLines('session') });
    report(json, sent ?? { sessions: 0, events: 0 }, () =>
      sent
        ? `Sent ${count(sent.events, 'new event')} in ${count(sent.sessions, 'session')}. Nothing is waiting.`
        : 'No project is enrolled.',
    );
  });

export const team = new Command('team').description(
  "Keep a project's sessions on a team's server, and share what you choose",
);
for (const command of [join, leave, status, sync, share, unshare, list]) team.addCommand(command);
