import type { ServerStatus } from '@carryon/backend-postgres';
import { oneLine } from '@carryon/core';
import { Command } from '@commander-js/extra-typings';
import { parseCount } from '../../arguments.ts';
import { count, localTime, report, table } from '../../output.ts';
import { administer } from './administer.ts';
import { copy } from './copy.ts';
import { member } from './member.ts';
import { tenant } from './tenant.ts';

const meaning = (pgvector: boolean) =>
  pgvector ? 'pgvector is installed' : 'pgvector is not installed, so the server is searched by keywords only';

const migrate = new Command('migrate')
  .description("Create or upgrade carryon's schema")
  .option('--json', 'print JSON')
  .action(({ json }) =>
    administer(async (administration) => {
      const { from, to } = await administration.migrate();
      const { server, pgvector } = await administration.status();
      const done = from === to ? `is up to date, at format ${to}` : `has gone from format ${from} to ${to}`;
      report(json, { server, from, to, pgvector }, () => `The schema at ${server} ${done}. ${meaning(pgvector)}.`);
    }),
  );

function describeSchema({ format, expectedFormat }: ServerStatus): string {
  if (format === undefined) return 'closed to this role, which belongs to no tenant';
  if (format === expectedFormat) return `up to date, at format ${format}`;
  if (format > expectedFormat) return `too new, at format ${format}: upgrade carryon`;
  return `${format === 0 ? 'not set up' : `too old, at format ${format}`}: run \`carryon db migrate\``;
}

const status = new Command('status')
  .description('Show the state of the server and its schema; exit with 1 unless it is ready')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    administer(async (administration) => {
      const facts = await administration.status();
      const isReady = facts.format === facts.expectedFormat;
      const tenants = isReady && facts.isAdministrator ? await administration.tenants() : undefined;
      const total = (noun: 'member' | 'session' | 'event') =>
        count(tenants?.reduce((sum, each) => sum + each[`${noun}s`], 0) ?? 0, noun);
      report(json, { ...facts, tenants: tenants?.length }, () =>
        table([
          ['Server', `${facts.server}, PostgreSQL ${facts.version}`],
          ['Schema', describeSchema(facts)],
          ['Vectors', meaning(facts.pgvector)],
          ...(tenants
            ? [
                [
                  'Holds',
                  [count(tenants.length, 'tenant'), total('member'), total('session'), total('event')].join(', '),
                ],
              ]
            : []),
        ]),
      );
      if (!isReady) process.exitCode = 1;
    }),
  );

const prune = new Command('prune')
  .description('Remove the sessions that are older than their tenant keeps them')
  .option('--dry-run', 'list them, and remove nothing')
  .option('--json', 'print JSON')
  .action(({ dryRun = false, json }) =>
    administer(async (administration) => {
      const sessions = await administration.prune({ dryRun });
      report(json, { dryRun, sessions }, () => {
        const rows = dryRun ? sessions.map((each) => [each.tenant, each.member, oneLine(each.sessionId, 200)]) : [];
        return `${table(rows)}\n${dryRun ? 'Would remove' : 'Removed'} ${count(sessions.length, 'session')}.`.trim();
      });
    }),
  );

const audit = new Command('audit')
  .description('List what was shared, deleted and administered, the latest first')
  .argument('[tenant]', 'list only what happened in this tenant')
  .option('--limit <n>', 'show at most this many lines', parseCount, 100)
  .option('--json', 'print JSON')
  .action((name, { limit, json }) =>
    administer(async (administration) => {
      const entries = await administration.audit({ tenant: name, limit });
      const rows = entries.map(({ at, tenant = '', actor, action, subject }) => [
        localTime(at),
        tenant,
        actor,
        action,
        subject,
      ]);
      report(json, { entries }, () => table(rows, { head: ['WHEN', 'TENANT', 'WHO', 'ACTION', 'SUBJECT'] }));
    }),
  );

export const db = new Command('db').description(
  "Administer a team's PostgreSQL server, and copy archives to and from it",
);
for (const command of [migrate, status, tenant, member, prune, audit, copy]) db.addCommand(command);
