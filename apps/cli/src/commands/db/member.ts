import { Command } from '@commander-js/extra-typings';
import { agreed } from '../../ask.ts';
import { report, table } from '../../output.ts';
import { administer } from './administer.ts';

const add = new Command('add')
  .description('Make an existing PostgreSQL login a member of a tenant')
  .argument('<tenant>', "the tenant's name")
  .argument('<role>', "the member's PostgreSQL login")
  .option('--json', 'print JSON')
  .action((tenant, role, { json }) =>
    administer(async (administration) => {
      const added = await administration.addMember(tenant, role);
      report(json, { tenant, role, added }, () => `${role} is ${added ? 'now' : 'already'} a member of ${tenant}.`);
    }),
  );

const list = new Command('list')
  .description('List the members')
  .argument('[tenant]', "list only this tenant's members")
  .option('--json', 'print JSON')
  .action((name, { json }) =>
    administer(async (administration) => {
      const members = await administration.members(name);
      const rows = members.map(({ tenant, role, sessions, events, isActive }) => [
        tenant,
        role,
        String(sessions),
        String(events),
        isActive ? 'active' : 'removed',
      ]);
      report(json, { members }, () =>
        rows.length > 0
          ? table(rows, { head: ['TENANT', 'ROLE', 'SESSIONS', 'EVENTS', 'STATE'] })
          : 'No members yet. `carryon db member add TENANT ROLE` admits one.',
      );
    }),
  );

const remove = new Command('remove')
  .description("End a member's access. Their sessions stay, and what they shared stays shared.")
  .argument('<tenant>', "the tenant's name")
  .argument('<role>', "the member's PostgreSQL login")
  .option('--with-data', 'also delete their sessions, and all that they shared')
  .option('--yes', 'do not ask')
  .option('--json', 'print JSON')
  .action((tenant, role, { withData = false, yes, json }) =>
    administer(async (administration) => {
      const removed = !withData || (await agreed(`Delete all that ${role} has stored? This cannot be undone.`, yes));
      if (removed) await administration.removeMember(tenant, role, { withData });
      const done = `${role} is no longer a member of ${tenant}. Their sessions ${withData ? 'were deleted' : 'are kept'}.`;
      report(json, { tenant, role, removed, withData }, () => (removed ? done : 'Nothing was changed.'));
    }),
  );

export const member = new Command('member').description('Add, list and remove members');
for (const command of [add, list, remove]) member.addCommand(command);
