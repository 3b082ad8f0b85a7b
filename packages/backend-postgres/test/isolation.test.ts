import { describe, expect, it } from 'vitest';
import { query } from '../../../test-support/postgres.ts';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { administer, batch, fill, logIn, prompt } from './support.ts';

const TABLES =
  "select relname as name from pg_class where relnamespace = 'carryon'::regnamespace and relkind not in ('i', 'I')";
const UNGUARDED = `${TABLES} and (not relrowsecurity or not exists (select from pg_policy where polrelid = pg_class.oid))`;
/** What a colleague may see of a session that is shared. */
const SHAREABLE = {
  sessions: 'key',
  terms: 'session',
  events: 'key / 8388608',
  blocks: 'key / 8388608',
  vectors: 'key / 8388608',
};

const outcome = (url, text, values?) =>
  query(url, text, values).catch(({ code, message, detail }) => ({ code, message, detail }));
const names = async (url, text) => (await query(url, text)).map(({ name }) => name).sort();

withPostgres('tenancy, with plain SQL as real roles', (server) => {
  /** Ann and Bob are colleagues, and Eve is in another tenant. Eve's member number is the same as Ann's. */
  async function world() {
    const urls = await server().createTeams({ acme: ['ann', 'bob'], rival: ['eve'] });
    for (const name of ['ann', 'bob', 'eve']) await fill(urls[name], name);
    const who = async (url) => (await query(url, 'select tenant, member, role from carryon.logins'))[0];
    const tables = await names(urls.admin, TABLES);
    const owned = await names(
      urls.admin,
      "select table_name as name from information_schema.columns where table_schema = 'carryon' and column_name = 'owner'",
    );
    const rows = async (url, table, where = 'true') =>
      (await query(url, `select to_jsonb(t) as row from carryon.${table} t where ${where} order by t::text`)).map(
        ({ row }) => row,
      );
    const snapshot = (where = 'true', among = tables) =>
      Promise.all(among.map((table) => rows(urls.admin, table, where)));
    return {
      urls,
      tables,
      owned,
      rows,
      snapshot,
      ann: await who(urls.ann),
      bob: await who(urls.bob),
      eve: await who(urls.eve),
    };
  }

  describe('the schema', () => {
    it('has a policy on every relation, and would notice one without', async () => {
      const { admin } = await server().createTeams({});
      expect(await names(admin, TABLES)).toContain('terms');
      expect(await names(admin, UNGUARDED)).toEqual([]);
      await query(
        admin,
        `create table carryon.later (tenant uuid); create sequence carryon.counter;
        create table carryon.enabled (tenant uuid); alter table carryon.enabled enable row level security`,
      );
      expect(await names(admin, UNGUARDED)).toEqual(['counter', 'enabled', 'later']);
    });

    it('leads every key and index with the tenant', async () => {
      const { admin } = await server().createTeams({});
      const leading = `select distinct attname as name from pg_index join pg_class on pg_class.oid = indrelid
        left join pg_attribute on attrelid = indrelid and attnum = indkey[0] where relnamespace = 'carryon'::regnamespace`;
      expect(await names(admin, leading)).toEqual(['tenant']);
      expect(
        await names(
          admin,
          `${TABLES} and not exists (select from pg_index where indrelid = pg_class.oid and indisprimary)`,
        ),
      ).toEqual([]);
    });

    it('is closed to change by a member', async () => {
      const { urls, tables } = await world();
      const statements = [
        'create table carryon.mine ()',
        'create or replace function carryon.my_tenant() returns uuid language sql return null::uuid',
        ...tables.flatMap((table) => [
          `alter table carryon.${table} disable row level security`,
          `drop policy reading on carryon.${table}`,
          `truncate carryon.${table} cascade`,
        ]),
      ];
      for (const statement of statements)
        expect(await outcome(urls.bob, statement), statement).toMatchObject({ code: '42501' });
    });
  });

  describe('reading', () => {
    it("gives no row of another tenant's, from any table", async () => {
      const { urls, tables, rows, ann, eve } = await world();
      for (const table of tables) {
        expect(await rows(urls.admin, table, `tenant = '${ann.tenant}'`), table).not.toEqual([]);
        expect(new Set((await rows(urls.eve, table)).map(({ tenant }) => tenant)), table).toEqual(
          new Set([eve.tenant]),
        );
      }
    });

    it("gives of a colleague's rows just those that are shared, for as long as they are", async () => {
      const { urls, owned, rows, ann } = await world();
      const hers = `tenant = '${ann.tenant}' and owner = ${ann.member}`;
      const [{ key }] = await query(urls.admin, "select key from carryon.sessions where id = 'ann-open'");
      const shared = { handoffs: "session_id = 'ann-open'", shares: 'true' };
      for (const table of owned) {
        const visible = table in SHAREABLE ? `${SHAREABLE[table]} = ${key}` : (shared[table] ?? 'false');
        const expected = await rows(urls.admin, table, `${hers} and ${visible}`);
        expect(await rows(urls.bob, table, hers), table).toEqual(expected);
        expect(expected.length > 0, table).toBe(visible !== 'false');
      }
      expect(await rows(urls.bob, 'audit', `actor = '${ann.role}'`)).toEqual([]);

      await (await logIn(urls.ann)).shareProject('blog', false);
      for (const table of owned) expect(await rows(urls.bob, table, hers), table).toEqual([]);
    });

    it('gives nothing to a role that was removed, and no access to one that was never admitted', async () => {
      const { urls, tables, rows, bob } = await world();
      await administer(urls.admin).removeMember('acme', bob.role);
      const stranger = urls.bob.replace(bob.role, await server().createRole('stranger'));
      for (const table of tables) {
        expect(await rows(urls.bob, table), table).toEqual([]);
        expect(await outcome(stranger, `select from carryon.${table}`), table).toMatchObject({ code: '42501' });
      }
    });

    it('takes the tenant from the login, and from nothing that a client can set', async () => {
      const { urls, ann } = await world();
      const count = `select id as name from carryon.sessions`;
      const attempts = [
        `set carryon.tenant = '${ann.tenant}'; set app.tenant = '${ann.tenant}'`,
        'set role carryon_member',
        `create temp table logins as select '${ann.tenant}'::uuid as tenant, 1 as member, session_user as role; set search_path = pg_temp, carryon`,
      ];
      for (const attempt of attempts)
        expect(await names(urls.eve, `${attempt}; ${count}`)).toEqual(['eve-open', 'eve-private']);
      const refused = [
        `set role ${ann.role}`,
        `set session authorization ${ann.role}`,
        'set role carryon_counter',
        'set role carryon_auditor',
        `set row_security = off; ${count}`,
      ];
      for (const attempt of refused) expect(await outcome(urls.eve, attempt), attempt).toMatchObject({ code: '42501' });
    });

    it("has no term statistics or session keys that depend on another tenant's data", async () => {
      const { urls } = await world();
      const { history } = await logIn(urls.eve);
      expect((await history.statistics({})).map(({ key, id }) => `${key} ${id}`)).toEqual([
        '1 eve-private',
        '2 eve-open',
      ]);
      expect(await history.postings('common', { limit: 99 })).toHaveLength(2);
      expect(await history.postings('annopen', { limit: 99, sessions: [1, 2, 3, 4] })).toEqual([]);
      await query(urls.admin, 'analyze');
      expect(await query(urls.eve, "select from pg_stats where schemaname = 'carryon'")).toEqual([]);
    });

    it("keeps a colleague's private terms out of a search", async () => {
      const { urls } = await world();
      const { history } = await logIn(urls.bob);
      const everywhere = { limit: 99, sessions: [1, 2, 3, 4] };
      expect(await history.postings('annprivate', everywhere)).toEqual([]);
      expect(await history.postings('annopen', everywhere)).toHaveLength(1);
      expect(await history.eventsAt([{ session: 1, position: 1 }])).toEqual([]);
      expect([await history.session('ann-private'), await history.handoff('ann-private')]).toEqual([
        undefined,
        undefined,
      ]);
    });
  });

  describe('writing', () => {
    it("changes and deletes no row of anyone else's, shared or not, in any column", async () => {
      const { urls, tables, owned, snapshot, ann } = await world();
      const directory = tables.filter((table) => !owned.includes(table) && table !== 'audit');
      const hers = () =>
        Promise.all([
          snapshot(`tenant = '${ann.tenant}' and owner = ${ann.member}`, owned),
          snapshot('true', directory),
        ]);
      const before = await hers();
      const columns = await query(
        urls.admin,
        "select table_name, column_name from information_schema.columns where table_schema = 'carryon'",
      );
      for (const { table_name: table, column_name: column } of columns) {
        const target = `tenant = '${ann.tenant}'${owned.includes(table) ? ` and owner = ${ann.member}` : ''}`;
        for (const url of [urls.bob, urls.eve]) {
          const result = await outcome(
            url,
            `update carryon.${table} set "${column}" = "${column}" where ${target} returning 1`,
          );
          expect(result.code ?? result.length, `${table}.${column}`).toBeOneOf(['42501', 0]);
        }
      }
      for (const table of tables)
        for (const url of [urls.bob, urls.eve]) await outcome(url, `delete from carryon.${table}`);
      expect(await hers()).toEqual(before);
      expect(await query(urls.admin, 'select id from carryon.sessions order by id')).toEqual([
        { id: 'ann-open' },
        { id: 'ann-private' },
      ]);
    }, 180_000);

    it("adds no row in anyone else's name, and the error is the same whether or not such a row exists", async () => {
      const { urls, tables, rows, snapshot, ann } = await world();
      const before = await snapshot();
      for (const table of tables) {
        const [row] = await rows(
          urls.admin,
          table,
          `tenant = '${ann.tenant}' and coalesce((to_jsonb(t) ->> 'owner')::int, 1) = 1`,
        );
        const insert = (url, values) =>
          outcome(url, `insert into carryon.${table} select * from jsonb_populate_record(null::carryon.${table}, $1)`, [
            values,
          ]);
        const refusal = await insert(urls.eve, row);
        expect(refusal, table).toMatchObject({ code: '42501' });
        expect(await insert(urls.eve, { ...row, tenant: crypto.randomUUID() }), table).toEqual(refusal);
        expect(await insert(urls.bob, row), table).toEqual(refusal);
      }
      expect(await snapshot()).toEqual(before);
    });

    it("moves no row to anyone else, and attaches none to a colleague's session", async () => {
      const { urls, owned, ann, eve, bob } = await world();
      for (const table of owned) {
        for (const change of [`owner = ${ann.member}`, `tenant = '${eve.tenant}'`])
          expect(
            await outcome(urls.bob, `update carryon.${table} set ${change} where owner = ${bob.member}`),
            table,
          ).toMatchObject({ code: '42501' });
      }
      for (const [table, change] of [
        ['events', 'key = 8388608 * 2 + 9'],
        ['blocks', 'key = 8388608 * 2 + 9'],
        ['vectors', 'key = 8388608 * 2 + 9'],
        ['terms', 'session = 2'],
        ['sessions', 'key = 99'],
      ])
        expect(
          await outcome(urls.bob, `update carryon.${table} set ${change} where owner = ${bob.member}`),
          table,
        ).toMatchObject({ code: '42501' });
    });

    it('lets two members use the same ids, each unaware of the other', async () => {
      const { urls } = await world();
      for (const url of [urls.bob, urls.eve]) {
        const { store, history } = await logIn(url);
        expect(await store.append({ ...batch('ann-open', 1, [prompt('ann-open-1', 'mine')]), tombstones: 1 })).toBe(1);
        expect(await history.events('ann-open', { limit: 9 })).toMatchObject([{ text: 'mine' }]);
      }
      expect(await (await logIn(urls.ann)).history.events('ann-open', { limit: 9 })).toMatchObject([
        { text: 'common annopen' },
      ]);
    });
  });

  describe('functions', () => {
    it('each tell a member only of their own tenant', async () => {
      const { urls, eve } = await world();
      const functions = await query(
        urls.admin,
        "select proname, prorettype = 'trigger'::regtype as is_trigger from pg_proc where pronamespace = 'carryon'::regnamespace",
      );
      const answers = async (url) => {
        const all = {};
        for (const { proname, is_trigger } of functions) {
          const result = await outcome(url, `select carryon.${proname}()::text as answer`);
          all[proname] = is_trigger ? 'code' in result : result.map(({ answer }) => answer).sort();
        }
        return all;
      };
      expect(await answers(urls.eve)).toEqual({
        my_tenant: [eve.tenant],
        my_member: ['1'],
        my_sessions: ['1', '2'],
        shared_sessions: ['1', '2'],
        format: ['1'],
        audit: true,
        number_session: true,
        refuse: true,
      });
      expect(await answers(urls.bob)).toMatchObject({ my_sessions: ['3', '4'], shared_sessions: ['2', '3', '4'] });
    });

    it('run as their definer only with a fixed search path and the least rights', async () => {
      const { admin } = await server().createTeams({});
      const definers = await query(
        admin,
        `select proname, proconfig, rolcanlogin or rolsuper or rolbypassrls as is_powerful,
          has_function_privilege('carryon_member', pg_proc.oid, 'execute') as is_callable,
          has_schema_privilege(proowner, 'carryon', 'create') as creates,
          array(select distinct lower(privilege_type) || ' ' || table_name || case when table_name = 'logins' then '' else '.' || column_name end
            from information_schema.column_privileges where grantee = rolname order by 1) as rights
        from pg_proc join pg_roles on pg_roles.oid = proowner where pronamespace = 'carryon'::regnamespace and prosecdef order by 1`,
      );
      const safe = {
        proconfig: ['search_path=pg_catalog, pg_temp'],
        is_powerful: false,
        is_callable: false,
        creates: false,
      };
      expect(definers).toEqual([
        { ...safe, proname: 'audit', rights: ['insert audit.action', 'insert audit.subject', 'insert audit.tenant'] },
        {
          ...safe,
          proname: 'number_session',
          rights: [
            'select logins',
            'select tenants.last_session',
            'select tenants.tenant',
            'update tenants.last_session',
          ],
        },
      ]);
    });

    it.each(['audit', 'number_session'])('do not let a member put %s on a table of their own', async (name) => {
      const { urls } = await world();
      const attempt = `create temp table mine (tenant uuid, key integer);
        create trigger forged before insert on mine for each row execute function carryon.${name}('share')`;
      expect(await outcome(urls.eve, attempt)).toMatchObject({ code: '42501' });
    });

    it("number a session within the caller's tenant, whatever the row says", async () => {
      const { urls, rows, ann } = await world();
      const [row] = await rows(urls.eve, 'sessions');
      const insert = (values) =>
        outcome(
          urls.eve,
          'insert into carryon.sessions select * from jsonb_populate_record(null::carryon.sessions, $1) returning key',
          [values],
        );
      expect(await insert({ ...row, id: 'new', tenant: ann.tenant })).toMatchObject({ code: '42501' });
      expect(await insert({ ...row, id: 'new', key: 1 })).toEqual([{ key: 3 }]);
      expect(await query(urls.admin, 'select name, last_session from carryon.tenants order by 1')).toEqual([
        { name: 'acme', last_session: 4 },
        { name: 'rival', last_session: 3 },
      ]);
    });

    it("audit plain SQL under the member's own name, in a log that not even the administrator edits", async () => {
      const { urls, bob } = await world();
      await query(
        urls.bob,
        "update carryon.sessions set visibility = 1 where id = 'bob-private'; delete from carryon.sessions where id = 'bob-open'",
      );
      expect(await administer(urls.admin).audit({ limit: 2 })).toMatchObject([
        { tenant: 'acme', actor: bob.role, action: 'delete-session', subject: 'bob-open' },
        { tenant: 'acme', actor: bob.role, action: 'share', subject: 'bob-private' },
      ]);
      expect(
        await outcome(
          urls.bob,
          `insert into carryon.audit (tenant, action, subject) values ('${bob.tenant}', 'x', 'y')`,
        ),
      ).toMatchObject({ code: '42501' });
      for (const statement of [
        "update carryon.audit set actor = 'x'",
        'delete from carryon.audit',
        'truncate carryon.audit',
      ])
        expect(await outcome(urls.admin, statement)).toMatchObject({ message: 'The audit log can only be added to' });
    });
  });
});
