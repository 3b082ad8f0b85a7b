import { Command } from '@commander-js/extra-typings';
import { agreed } from '../../ask.ts';
import { report, table } from '../../output.ts';
import { administer } from './administer.ts';

const add = new Command('add')
  .description('Admit a login role that exists already')
  .argument('<tenant>')
  .argument('<role>')
  .option('--json', 'print JSON')
  .action((tenant, role, { json }) =>
    administer(async (administration) => {
      const added = await administration.addMember(tenant, role);
      report(json, { tenant, role, added }, () => `${role} is ${added ? 'now' : 'already'} a member of ${tenant}.`);
    }),
  );

const list = new Command('list')
  .description('List the members')
  .argument('[tenant]', 'only of this one')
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
          ? table([['TENANT', 'ROLE', 'SESSIONS', 'EVENTS', 'STATE'], ...rows])
          : 'No members yet. `carryon db member add TENANT ROLE` admits one.',
      );
    }),
  );

const remove = new Command('remove')
  .description("End a member's access. Their sessions stay, and what they shared stays shared.")
  .argument('<tenant>')
  .argument('<role>')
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
