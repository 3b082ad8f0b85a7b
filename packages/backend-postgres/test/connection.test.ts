import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { describeError } from '@carryon/core';
import { storeConformance } from '@carryon/testkit/store';
import pg from 'pg';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { lacks, query } from '../../../test-support/postgres.ts';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { completeUrl, connectToTeam } from '../src/index.ts';
import { administer, batch, fill, logIn, prompt } from './support.ts';

const failure = (url, options?) =>
  logIn(url, options).then(
    () => expect.fail('It connected.'),
    (error) => error,
  );

it.each([
  'mysql://ann:hunter2@db/team',
  'host=db password=hunter2',
  'postgres://ann:12/hunter2@db/team',
  'postgres://ann:a#hunter2@db/team',
  'postgres://ann:a@b/hunter2@db/team',
  'postgres://ann:hunter2@db:port/team',
  'postgres://ann:hunter2@db/team?sslmode=always',
  'postgres://ann:hunter2@db/team?channel_binding=always',
  'postgres://ann:hunter2@db/team?port=99999',
])('refuses %s without quoting it', async (url) => {
  const error = await failure(url);
  expect(error.code).toBe('database-url-invalid');
  expect(inspect(error)).not.toContain('hunter2');
});

it('completes a URL from the variables, but never with their password', () => {
  const env = {
    PGHOST: 'other',
    PGPORT: '6432',
    PGUSER: 'ann',
    PGPASSWORD: 'hunter2',
    PGSSLMODE: 'verify-ca',
    PGSSLROOTCERT: '/ca.pem',
  };
  const url = completeUrl('postgres://db/team', env);
  expect(url).toBe('postgres://db/team?port=6432&user=ann&sslmode=verify-ca&sslrootcert=%2Fca.pem');
  expect(completeUrl(url, { PGUSER: 'eve', PGSSLMODE: 'disable' })).toBe(url);
});

withPostgres('connecting', (server) => {
  it('gives each kind of bad login its own message and remedy, and never the password', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    const as = (role) => admin.replace('//postgres:', `//${role}:`);
    const withFormat = async (format) => {
      await query(admin, `create or replace function carryon.format() returns integer language sql return ${format}`);
      return failure(ann);
    };
    const errors = {
      'server-password': await failure(ann.replace(server().password, `${server().password}x`)),
      'server-login': await failure(`${ann}_missing`),
      'server-tls': await failure(`${ann}?sslmode=require`),
      'role-has-no-tenant': await failure(as(await server().createRole('stranger'))),
      'role-bypasses-security': await failure(admin),
      'schema-too-old': await failure(ann.replace(/db_\d+$/, 'postgres')),
      'schema-too-new': await withFormat(99),
    };
    for (const [code, error] of Object.entries(errors)) {
      expect(error.code).toBe(code);
      expect(inspect(error) + describeError(error)).not.toContain(server().password);
    }
    expect(new Set(Object.values(errors).map(({ remedy }) => remedy)).size).toBe(7);
    await expect(administer(admin).migrate()).rejects.toMatchObject({ code: 'schema-too-new' });
  });

  it('notices a member who gained BYPASSRLS, and a schema that was upgraded under a running engine', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    const { store } = await logIn(ann);
    await query(admin, 'create or replace function carryon.format() returns integer language sql return 99');
    await expect(store.append(batch('s', 1, [prompt('a')]))).rejects.toMatchObject({ code: 'schema-too-new' });
    await query(admin, `alter role ${new URL(ann).username} bypassrls`);
    expect(await failure(ann)).toMatchObject({ code: 'role-bypasses-security' });
  });

  it('takes the PG* variables, a password file, a socket, and a password that needs escaping', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    const { username: user, pathname, port } = new URL(ann);
    const password = 'p@ss/w:rd #100% é';
    await query(admin, `alter role ${user} password '${password}'`);
    const env = { PGHOST: '127.0.0.1', PGPORT: port, PGUSER: user, PGDATABASE: pathname.slice(1) };
    const login = `postgresql://${user}:${encodeURIComponent(password)}`;
    expect(await logIn('postgres://', { env: { ...env, PGPASSWORD: password } })).toMatchObject({ tenant: 'acme' });
    expect(await logIn(`${login}@${pathname}?host=${server().folder}&port=${port}`)).toMatchObject({ tenant: 'acme' });
    expect(await logIn(` ${login}@${encodeURIComponent(server().folder)}:${port}${pathname}\r\n`)).toMatchObject({
      tenant: 'acme',
    });

    const file = join(scratchFolder(), 'pgpass');
    vi.stubEnv('PGPASSFILE', file);
    expect(await failure('postgres://', { env })).toMatchObject({ code: 'server-password' });
    writeFileSync(file, `*:*:*:${user}:${password.replace(':', '\\:')}\n`, { mode: 0o600 });
    expect(await logIn('postgres://', { env })).toMatchObject({ tenant: 'acme' });
    vi.unstubAllEnvs();
  });

  it('holds two connections at most, however much is asked at once', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    await query(admin, `alter role ${new URL(ann).username} connection limit 2`);
    const { store, history } = await logIn(ann);
    const work = Array.from({ length: 20 }, (_, index) => [
      store.append(batch(`s${index}`, 1, [prompt(`e${index}`)])),
      history.sessions(),
    ]);
    await Promise.all(work.flat());
    expect(await store.totals()).toMatchObject({ events: 20 });
  });

  it('gives up on a slow server, leaves nothing half written, and goes on when it is back', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    const { store } = await logIn(ann, { queryTimeoutMs: 2000 });
    const blocker = new pg.Client(admin);
    await blocker.connect();
    await blocker.query('begin; lock carryon.terms');
    await expect(store.append(batch('s', 1, [prompt('a')]))).rejects.toMatchObject({ code: 'server-unreachable' });
    await blocker.end();
    expect(await store.append(batch('s', 1, [prompt('a')]))).toBe(1);

    await server().crash();
    await expect(store.totals()).rejects.toMatchObject({ code: 'server-unreachable' });
    await server().resume();
    expect(await store.totals()).toMatchObject({ events: 1 });
  });

  it('says that it cannot search by meaning without pgvector, and keeps the vectors for later', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    await query(admin, 'drop extension if exists vector');
    const { store, hasVectors } = await fill(ann, 'ann');
    expect(await hasVectors()).toBe(false);
    await expect(store.nearest(Float32Array.of(1, 2), { limit: 1 })).rejects.toMatchObject({ code: 'no-pgvector' });
    expect(await store.vectors('ann-open', { after: 0, through: 1 })).toHaveLength(1);
  });

  it.skipIf(lacks('pgvector'))('lets members use a pgvector that lies in a schema of its own', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    await query(admin, 'create schema extensions; alter extension vector set schema extensions');
    const { store, hasVectors } = await fill(ann, 'ann');
    expect(await hasVectors()).toBe(false);
    await administer(admin).migrate();
    expect(await store.nearest(Float32Array.of(1, 2), { limit: 1 })).toHaveLength(1);
  });

  it('uses TLS as libpq would', async () => {
    const { admin, ann } = await server().createTeams({ acme: ['ann'] });
    const certificate = await server().useTls();
    const isEncrypted = async (url, env = {}) => {
      const connected = await logIn(url, { env });
      const [{ ssl }] = await query(
        admin,
        "select ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = 'carryon' order by backend_start desc",
      );
      await connected.close();
      return ssl;
    };
    expect(await isEncrypted(ann)).toBe(true);
    expect(await isEncrypted(`${ann}?sslmode=disable`)).toBe(false);
    expect(await isEncrypted(`${ann}?sslmode=require`)).toBe(true);
    expect(await isEncrypted(ann, { PGSSLMODE: 'verify-full', PGSSLROOTCERT: certificate })).toBe(true);
    expect(await isEncrypted(`${ann}?channel_binding=require`)).toBe(true);
    expect((await failure(`${ann}?channel_binding=require&sslmode=disable`)).message).toContain('no channel binding');
    const byName = `${ann.replace('127.0.0.1', 'localhost')}?sslrootcert=${certificate}`;
    expect(await isEncrypted(`${byName}&sslmode=verify-ca`)).toBe(true);
    for (const url of [
      `${byName}&sslmode=verify-full`,
      `${ann}?sslmode=verify-full`,
      `${ann}?sslrootcert=system`,
      `${ann}?sslrootcert=/missing.pem`,
    ])
      expect(await failure(url), url).toMatchObject({ code: 'server-tls' });
  });
});

describe.skipIf(lacks('pgbouncer'))('PgBouncer', () =>
  withPostgres('in transaction mode, with one server connection that is reset after each use', (server) => {
    let [ann, eve, port] = ['', '', 0];
    beforeAll(async () => {
      [ann, eve] = [await server().createRole('ann'), await server().createRole('eve')];
      port = await server().startPgbouncer(['postgres', ann, eve]);
    });
    async function create() {
      const database = await server().createDatabase();
      const administration = administer(server().url('postgres', database, port));
      await administration.migrate();
      for (const role of [ann, eve]) {
        await administration.addTenant(role);
        await administration.addMember(role, role);
      }
      return (role) => server().url(role, database, port);
    }

    it('keeps tenants apart, and names a wrong password', async () => {
      const url = await create();
      const [one, other] = await Promise.all([fill(url(ann), 'ann'), fill(url(eve), 'eve')]);
      expect((await one.history.sessions()).map(({ id }) => id)).toEqual(['ann-open', 'ann-private']);
      expect((await other.history.sessions()).map(({ id }) => id)).toEqual(['eve-open', 'eve-private']);
      expect(await failure(url(ann).replace(server().password, 'wrong'))).toMatchObject({ code: 'server-password' });
    });

    const connector = async () => {
      const url = (await create())(ann);
      return async () => (await connectToTeam(url, { env: {} })).store;
    };
    storeConformance('PostgreSQL behind PgBouncer', connector, { nearest: !lacks('pgvector') });
  }),
);
