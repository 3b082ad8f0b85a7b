import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Postgres, query } from '../../../test-support/postgres.ts';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { administer, batch, fill, logIn, prompt } from './support.ts';

const roleOf = (url) => new URL(url).username;

async function contents(url, where = 'true') {
  const tables = await query(url, "select tablename from pg_tables where schemaname = 'carryon' order by 1");
  const all = {};
  for (const { tablename } of tables)
    all[tablename] = await query(url, `select t::text from carryon.${tablename} t where ${where} order by 1`);
  return all;
}

withPostgres('administration', (server) => {
  it('migrates once when started many times at once, also in two databases that both need the roles', async () => {
    const urls = [
      server().url('postgres', await server().createDatabase()),
      server().url('postgres', await server().createDatabase()),
    ];
    const results = await Promise.all([...urls, ...urls, ...urls].map((url) => administer(url).migrate()));
    expect(results.map(({ from }) => from).sort()).toEqual([0, 0, 1, 1, 1, 1]);
    expect(await administer(urls[0]).audit({ limit: 9 })).toMatchObject([{ action: 'migrate', tenant: undefined }]);
  });

  it('needs no superuser: the owner of a database with CREATEROLE will do', async ({ onTestFinished }) => {
    // From PostgreSQL 16 on, only the creator of a role can grant it, so this needs a server without carryon's roles.
    const own = await Postgres.start();
    onTestFinished(() => own.remove());
    const [owner, member] = [await own.createRole('owner', 'createrole'), await own.createRole('member')];
    const database = await own.createDatabase(`owner ${owner}`);
    await expect(administer(own.url(member, database)).migrate()).rejects.toMatchObject({ code: 'not-administrator' });
    const administration = administer(own.url(owner, database));
    await administration.migrate();
    await administration.addTenant('acme');
    await administration.addMember('acme', member);
    await fill(own.url(member, database), 'ann');
    expect(await administration.tenants()).toMatchObject([{ name: 'acme', members: 1, sessions: 2, events: 2 }]);
    await expect(logIn(own.url(owner, database))).rejects.toMatchObject({ code: 'role-bypasses-security' });
    await administration.removeTenant('acme');
    expect(await administration.tenants()).toEqual([]);
  });

  it('refuses a database that cannot hold every text', async () => {
    const database = await server().createDatabase("encoding 'LATIN1' template template0");
    await expect(administer(server().url('postgres', database)).migrate()).rejects.toMatchObject({
      code: 'server-unfit',
    });
  });

  it('takes names as text, and admits only a plain login role, to one tenant', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    const administration = administer(admin);
    const [odd, role] = ['O\'Neil"; drop schema carryon; -- é', await server().createRole('Mr "X"; --')];
    expect([await administration.addTenant(odd), await administration.addTenant(odd)]).toEqual([true, false]);
    expect([await administration.addMember(odd, role), await administration.addMember(odd, role)]).toEqual([
      true,
      false,
    ]);
    expect(await administration.members(odd)).toEqual([{ tenant: odd, role, isActive: true, sessions: 0, events: 0 }]);

    const powerful = await server().createRole('powerful', 'bypassrls');
    const refusal = (tenant, name) => administration.addMember(tenant, name).catch(({ code }) => code);
    expect(await refusal('nowhere', role)).toBe('tenant-unknown');
    expect(await refusal('acme', 'nobody')).toBe('role-unknown');
    expect(await refusal('acme', role)).toBe('role-taken');
    expect(await refusal('acme', powerful)).toBe('role-bypasses-security');
    expect(await refusal('acme', await server().createRole('heir', `in role ${powerful}`))).toBe(
      'role-bypasses-security',
    );
    expect(await refusal('acme', await server().createRole('aloof', 'noinherit'))).toBe('role-unfit');
    for (const name of ['', ' acme', 'a\nb', '\x1b[2J'])
      await expect(administration.addTenant(name)).rejects.toMatchObject({ code: 'usage' });
    await expect(administer(ann).addTenant('mine')).rejects.toMatchObject({ code: 'not-administrator' });
  });

  it("ends a removed member's access at once, and keeps their sessions unless told otherwise", async () => {
    const { admin, ann, bob } = await server().createTeams({ acme: ['ann', 'bob'] });
    const [administration, { store }, { history }] = [administer(admin), await fill(ann, 'ann'), await logIn(bob)];
    await administration.removeMember('acme', roleOf(ann));
    await expect(store.append(batch('s', 1, [prompt('a')]))).rejects.toMatchObject({ code: 'role-has-no-tenant' });
    expect(await history.sessions()).toMatchObject([{ id: 'ann-open', author: roleOf(ann) }]);

    await administration.addMember('acme', roleOf(ann));
    expect(await store.totals()).toMatchObject({ sessions: 2 });
    await administration.removeMember('acme', roleOf(ann), { withData: true });
    expect(await administration.members()).toMatchObject([{ role: roleOf(bob) }]);
    expect(await administration.tenants()).toMatchObject([{ sessions: 0 }]);
  });

  it("removes all of a tenant but its audit log, and nothing of another's", async () => {
    const { admin, ann, eve } = await server().createTeams({ acme: ['ann'], rival: ['eve'] });
    await Promise.all([fill(ann, 'ann'), fill(eve, 'eve')]);
    const [{ tenant }] = await query(ann, 'select tenant from carryon.tenants');
    const others = await contents(admin, `tenant <> '${tenant}'`);
    const administration = administer(admin);
    await administration.exportTenant('acme');
    await administration.removeTenant('acme');
    expect(await contents(admin, `tenant <> '${tenant}'`)).toEqual(others);
    const left = Object.entries(await contents(admin, `tenant = '${tenant}'`)).filter(([, rows]) => rows.length > 0);
    expect(left.map(([table]) => table)).toEqual(['audit']);
    expect(new Set((await administration.audit({ tenant: 'acme', limit: 99 })).map(({ action }) => action))).toEqual(
      new Set([
        'add-tenant',
        'add-member',
        'share-project',
        'export-tenant',
        'delete-session',
        'unshare-project',
        'remove-member',
        'remove-tenant',
      ]),
    );
  });

  it("prunes by each tenant's own retention, and spares what is lasting", async () => {
    const { admin, ann, eve } = await server().createTeams({ acme: ['ann'], rival: ['eve'] });
    const [acme, rival, administration] = [await logIn(ann), await logIn(eve), administer(admin)];
    for (const { store } of [acme, rival]) {
      await store.append(batch('old', 1, [prompt('a', 'a', 0)]));
      await store.append(batch('new', 1, [prompt('b', 'b', 2)]));
    }
    await acme.publish({ ...batch('tips.note', 1, [prompt('c', 'c', 0)]), source: undefined, lasting: true });
    await administration.setRetention('acme', 30);
    const now = new Date(Date.UTC(2026, 0, 31, 0, 1));
    const expired = [{ tenant: 'acme', member: roleOf(ann), sessionId: 'old', events: 1 }];
    expect(await administration.prune({ now, dryRun: true })).toEqual(expired);
    expect(await administration.prune({ now })).toEqual(expired);
    expect((await acme.store.sessions()).map(({ id }) => id)).toEqual(['new', 'tips.note']);
    expect(await acme.store.tombstones(0)).toEqual([
      { type: 'expiry', sessionId: 'old', through: '2026-01-01T00:00:00.000Z' },
    ]);
    expect(await rival.store.totals()).toMatchObject({ sessions: 2 });
  });

  it('restores whole from a dump, on another server, with its policies', async ({ onTestFinished }) => {
    const { admin, ann, bob, eve } = await server().createTeams({ acme: ['ann', 'bob'], rival: ['eve'] });
    await Promise.all([fill(ann, 'ann'), fill(eve, 'eve')]);
    const [roles, dump] = [join(server().folder, 'roles.sql'), join(server().folder, 'carryon.dump')];
    await server().run('pg_dumpall', '--roles-only', '-f', roles, '-d', admin);
    await server().run('pg_dump', '-Fc', '-f', dump, admin);

    const other = await Postgres.start();
    onTestFinished(() => other.remove());
    // This also gives the roles their old passwords.
    await other.run('psql', '-q', '-f', roles, other.url());
    const moved = (url) => url.replace(`:${server().port}/`, `:${other.port}/`);
    await other.run('pg_restore', '--create', '--exit-on-error', '-d', moved(server().url()), dump);

    expect(await contents(moved(admin))).toEqual(await contents(admin));
    expect((await (await logIn(moved(bob))).history.sessions()).map(({ id }) => id)).toEqual(['ann-open']);
    const { store } = await logIn(moved(ann));
    expect(await store.append({ ...batch('next', 1, [prompt('n', 'common')]), tombstones: 1 })).toBe(1);
    expect(await store.postings('common', { limit: 9 })).toMatchObject([
      { session: 3 },
      { session: 2 },
      { session: 1 },
    ]);
  });
});
