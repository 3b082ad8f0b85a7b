import { pipeline } from 'node:stream/promises';
import { CarryonError } from '@carryon/core';
import { Archive, exportJsonLines } from '@carryon/memory';
import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import ms, { type StringValue } from 'ms';
import { agreed } from '../../ask.ts';
import { count, remark, report, table } from '../../output.ts';
import { administer } from './administer.ts';

const DAY_MS = 86_400_000;

const add = new Command('add')
  .description('Add a tenant')
  .argument('<name>', "the tenant's name")
  .option('--json', 'print JSON')
  .action((name, { json }) =>
    administer(async (administration) => {
      const added = await administration.addTenant(name);
      report(json, { tenant: name, added }, () =>
        added ? `Added the tenant ${name}.` : `The tenant ${name} is there already.`,
      );
    }),
  );

const kept = (days: number | undefined) => (days ? `for ${count(days, 'day')}` : 'for good');

const list = new Command('list')
  .description('List the tenants')
  .option('--json', 'print JSON')
  .action(({ json }) =>
    administer(async (administration) => {
      const tenants = await administration.tenants();
      const rows = tenants.map(({ name, members, sessions, events, retentionDays }) => [
        name,
        ...[members, sessions, events].map(String),
        kept(retentionDays),
      ]);
      report(json, { tenants }, () =>
        rows.length > 0
          ? table(rows, { head: ['TENANT', 'MEMBERS', 'SESSIONS', 'EVENTS', 'KEPT'] })
          : 'No tenants yet. `carryon db tenant add NAME` adds one.',
      );
    }),
  );

function parseRetention(text: string): number | 'forever' {
  if (text === 'forever') return text;
  const days = Math.round((/^\d+ ?[a-z]+$/i.test(text) ? ms(text as StringValue) : Number.NaN) / DAY_MS);
  if (!(days >= 1 && days <= 36_600)) throw new InvalidArgumentError('Give a span from 1d to 100y, or "forever".');
  return days;
}

const retain = new Command('retain')
  .description("Set how long a tenant's idle sessions are kept. `carryon db prune` removes the older ones.")
  .argument('<name>', "the tenant's name")
  .argument('<span>', 'how long, such as 90d or 2y, or "forever"', parseRetention)
  .option('--json', 'print JSON')
  .action((name, span, { json }) =>
    administer(async (administration) => {
      const days = span === 'forever' ? undefined : span;
      await administration.setRetention(name, days);
      const next = days ? ' Run `carryon db prune` regularly to remove older ones.' : '';
      report(
        json,
        { tenant: name, retentionDays: days ?? null },
        () => `The sessions of ${name} are kept ${kept(days)}.${next}`,
      );
    }),
  );

const exportTenant = new Command('export')
  .description("Print all of a tenant's sessions, private ones too, as JSON Lines that `carryon import` reads")
  .argument('<name>', "the tenant's name")
  .option('--member <role>', "print only this member's sessions")
  .action((name, { member: only }) =>
    administer(async (administration) => {
      const members = (await administration.exportTenant(name)).filter(({ member }) => member === (only ?? member));
      if (only !== undefined && members.length === 0)
        throw new CarryonError(
          'member-unknown',
          `The role "${only}" is no member of "${name}".`,
          '`carryon db member list` names them.',
        );
      let total = 0;
      async function* lines() {
        for (const { member: author, store } of members) {
          // Only its owner's machine knows what else to mask, and it did so before it sent anything.
          const archive = new Archive({ store, maskFor: () => (value) => value, placeOf: () => Promise.reject() });
          const sessions = (await store.sessions()).reverse().map((session) => ({ ...session, author }));
          total += sessions.length;
          yield* exportJsonLines(archive, sessions);
        }
      }
      await pipeline(lines(), process.stdout, { end: false });
      remark(`Exported ${count(total, 'session')} of ${count(members.length, 'member')}.`);
    }),
  );

const remove = new Command('remove')
  .description('Delete a tenant with all its members and sessions. Its audit log stays.')
  .argument('<name>', "the tenant's name")
  .option('--yes', 'do not ask')
  .option('--json', 'print JSON')
  .action((name, { yes, json }) =>
    administer(async (administration) => {
      const sessions = (await administration.members(name)).reduce((sum, member) => sum + member.sessions, 0);
      const what = `the tenant ${name} with ${count(sessions, 'session')}`;
      const removed = await agreed(`Delete ${what}? This cannot be undone.`, yes);
      if (removed) await administration.removeTenant(name);
      report(json, { tenant: name, removed }, () => (removed ? `Deleted ${what}.` : 'Nothing was changed.'));
    }),
  );

export const tenant = new Command('tenant').description(
  'Add, list, export and remove tenants, and set how long their sessions are kept',
);
for (const command of [add, list, retain, exportTenant, remove]) tenant.addCommand(command);
