import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { query } from '../../../test-support/postgres.ts';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { ActedSession } from './acted-session.ts';
import { Machine, onServer, serverText } from './machine.ts';
import { expectFinding, expectUnasked, ingestPast } from './past.ts';
import { expectAnswers, expectKnownFix, workedRepository } from './worked-repository.ts';

const on = (url) => ({ env: { CARRYON_DATABASE_URL: url } });

function machineOn(url, other?) {
  const machine = new Machine(other);
  machine.env.CARRYON_DATABASE_URL = url;
  return machine;
}

function talkAtLength(machine, sessions) {
  for (let session = 0; session < sessions; session++)
    machine.talk(Array.from({ length: session % 20 === 3 ? 600 : 20 }, (_, turn) => `Step ${turn} of topic${session}`));
}

/** The ids of a local store's events, session by session. */
const idsIn = (machine, options?) =>
  machine
    .carryon(['export', '--all'], options)
    .stdout.split('\n')
    .flatMap((line) => (line && JSON.parse(line).event?.id) || []);

withPostgres('CARRYON_DATABASE_URL', (server) => {
  async function member() {
    const [database, role] = [await server().createDatabase(), await server().createRole('ann')];
    const admin = machineOn(server().url('postgres', database));
    for (const args of [['migrate'], ['tenant', 'add', 'acme'], ['member', 'add', 'acme', role]])
      admin.json(['db', ...args]);
    const scratch = new Scratch();
    scratch.env.CARRYON_DATABASE_URL = server().url(role, database);
    return scratch;
  }

  it('speaks unasked, and finds typos, cut words and pasted errors in what only the server has', async () => {
    const scratch = await member();
    ingestPast(scratch);
    expectUnasked(scratch);
    scratch.env.CARRYON_HOME = join(scratch.home, 'another');
    expectFinding(scratch);
  });

  it('answers why, fixes, how and digest from what only the server has', async () => {
    const scratch = await member();
    const repository = workedRepository(scratch);
    expectKnownFix(scratch);
    scratch.env.CARRYON_HOME = join(scratch.home, 'another');
    expectAnswers(scratch, repository);
  });

  it('takes an empty database to a first search, through the db commands', async () => {
    const [database, role] = [await server().createDatabase(), await server().createRole('ann')];
    const [admin, url] = [machineOn(server().url('postgres', database)), server().url(role, database)];
    expect(admin.carryon(['db', 'status'])).toMatchObject({ status: 1, stdout: expect.stringContaining('not set up') });
    expect(admin.carryon(['db', 'tenant', 'add', 'acme']).stderr).toContain('carryon db migrate');
    const migrations = await Promise.all([admin.start(['db', 'migrate']), admin.start(['db', 'migrate'])]);
    expect(migrations.map(({ status }) => status)).toEqual([0, 0]);
    admin.json(['db', 'tenant', 'add', 'acme']);

    const ann = machineOn(url);
    const id = ann.talk(['NUL \0, a lone \ud83d and a wombat', `${'filler '.repeat(150_000)}platypus`]);
    expect(ann.carryon(['ingest'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('belongs to no tenant'),
    });
    admin.json(['db', 'member', 'add', 'acme', role]);
    ann.json(['ingest']);

    const elsewhere = machineOn(url);
    for (const word of ['wombat', 'platypus']) expect(elsewhere.found('--all', word)).toEqual([id]);
    ann.json(['ingest'], on(''));
    expect(elsewhere.carryon(['export', '--all']).stdout).toBe(ann.carryon(['export', '--all'], on('')).stdout);
    expect(admin.json(['db', 'member', 'list']).members).toMatchObject([{ role, sessions: 1, events: 4 }]);

    const exported = admin.carryon(['db', 'tenant', 'export', 'acme']).stdout;
    expect(exported).toContain(`"author":"${role}"`);
    expect(new Machine().json(['import', '-'], { input: exported })).toMatchObject({ events: 4 });
    expect(admin.carryon(['db', 'tenant', 'remove', 'acme']).status).toBe(2);
    admin.json(['db', 'tenant', 'remove', 'acme', '--yes']);
    expect(admin.json(['db', 'audit', 'acme', '--limit', '1']).entries).toMatchObject([{ action: 'remove-tenant' }]);
  });

  it('keeps apart two logins that share a home, and fails a command on a wrong password', async () => {
    const urls = await server().createTeams({ acme: ['ann'], rival: ['eve'] });
    const machine = machineOn(urls.ann);
    machine.talk(['A wombat']);
    machine.json(['ingest']);
    expect(machine.json(['search', 'wombat'], on(urls.eve)).hits).toEqual([]);
    for (const command of [['search', 'wombat'], ['ingest'], ['team', 'status'], ['db', 'status']]) {
      const { status, stdout, stderr } = machine.carryon(command, on(urls.ann.replace(server().password, 'hunter2')));
      expect([status, stdout + stderr]).toEqual([
        1,
        expect.stringMatching(/^(?!.*hunter2).*password for .* is wrong/s),
      ]);
    }
  });

  it("applies a tenant's retention on its members' machines too, for good", async () => {
    const urls = await server().createTeams({ acme: ['ann'] });
    const ann = machineOn(urls.ann);
    const old = new Transcript(undefined, { cwd: ann.project }).user('An ancient wombat', {
      timestamp: '2020-01-01T00:00:00.000Z',
    });
    old.save(join(ann.claudeDir, 'projects/any/old.jsonl'));
    const recent = ann.talk(['A recent wombat']);
    ann.json(['ingest']);
    expect(ann.carryon(['db', 'tenant', 'retain', 'acme', 'soon'], on(urls.admin)).status).toBe(2);
    ann.json(['db', 'tenant', 'retain', 'acme', '90d'], on(urls.admin));
    expect(ann.json(['db', 'prune'], on(urls.admin)).sessions).toMatchObject([{ sessionId: old.sessionId }]);
    ann.json(['ingest']);
    expect([ann.found('wombat'), (await onServer(urls.ann)).map(({ id }) => id)]).toEqual([[recent], [recent]]);
  });

  describe('an outage', () => {
    /** Crashes the server in the middle of a command, which finds its way to the tenth session blocked. */
    async function crashDuring(machine, args, { admin }) {
      await query(
        admin,
        `create function stall() returns trigger language plpgsql as $$ begin perform pg_sleep(15); return new; end $$;
        create trigger stall before insert on carryon.terms for each row when (new.session = 10) execute function stall()`,
      );
      const running = machine.start(args);
      const stalled = "select from pg_stat_activity where wait_event = 'PgSleep'";
      await vi.waitFor(async () => expect(await query(admin, stalled)).toHaveLength(1), {
        timeout: 40_000,
        interval: 100,
      });
      await server().crash();
      const result = await running;
      await server().resume();
      await query(admin, 'drop function stall cascade');
      return result;
    }

    it('in mid-ingest loses and duplicates nothing, with several processes draining afterwards', async () => {
      const urls = await server().createTeams({ acme: ['ann'] });
      const ann = machineOn(urls.ann);
      talkAtLength(ann, 40);
      expect(await crashDuring(ann, ['ingest'], urls)).toMatchObject({
        status: 0,
        stderr: expect.stringContaining('31 sessions are kept on this machine'),
      });
      expect(await onServer(urls.ann)).toHaveLength(9);

      const drains = await Promise.all([
        ann.start(['ingest']),
        ann.start(['team', 'sync']),
        ann.start(['team', 'sync']),
      ]);
      expect(drains.map(({ status }) => status)).toEqual([0, 0, 0]);
      ann.json(['ingest'], on(''));
      const expected = idsIn(ann, on(''));
      expect(expected).toHaveLength(2 * (38 * 20 + 2 * 600));
      expect(idsIn(machineOn(urls.ann))).toEqual(expected);
      const arrived = (await onServer(urls.ann)).map(({ id }) => id);
      expect(arrived).toEqual(arrived.toSorted());
      expect(ann.json(['team', 'status'])).toMatchObject({ waiting: 0, server: { events: expected.length } });
    }, 120_000);

    it('in mid-copy is resumed, and the copy comes back the same', async () => {
      const urls = await server().createTeams({ acme: ['ann'] });
      const ann = new Machine();
      talkAtLength(ann, 12);
      new ActedSession(ann).ask('Write the docs').write('docs.md', 'text').exit();
      new ActedSession(ann).ask('go on').exit();
      ann.json(['ingest']);
      const original = ann.carryon(['export', '--all']).stdout;
      expect(original).toContain('"type":"receipt"');

      ann.env.CARRYON_DATABASE_URL = urls.ann;
      expect(await crashDuring(ann, ['db', 'copy', '--to', 'postgres'], urls)).toMatchObject({ status: 1 });
      expect(ann.json(['db', 'copy', '--to', 'postgres']).sessions).toBe(5);
      const laptop = machineOn(urls.ann);
      expect(laptop.json(['db', 'copy', '--to', 'sqlite']).sessions).toBe(14);
      expect(laptop.json(['db', 'copy', '--to', 'sqlite']).events).toBe(0);
      expect(laptop.carryon(['export', '--all'], on('')).stdout).toBe(original);
    }, 120_000);

    it('leaves handoffs arriving and search partial, and keeps from the server what is forgotten meanwhile', async () => {
      const urls = await server().createTeams({ acme: ['ann'] });
      const ann = machineOn(urls.ann);
      const first = new ActedSession(ann).ask('Add a limiter for Zbigniew').write('limiter.ts', 'text');
      first.hook('Stop');
      await vi.waitFor(async () => expect(await onServer(urls.ann)).toHaveLength(1), { timeout: 30_000 });
      await server().crash();
      first.ask('Now test it').exit();
      expect(new ActedSession(ann).baton).toMatch(/Add a limiter[\s\S]*Now test it/);
      const { status, stdout, stderr } = ann.carryon(['search', 'limiter', '--json']);
      expect([status, JSON.parse(stdout).partial, stderr]).toEqual([
        0,
        true,
        expect.stringContaining('results are partial'),
      ]);
      expect(JSON.parse(stdout).hits[0].sessionId).toBe(first.id);
      expect(ann.carryon(['team', 'share', 'handoff', first.id]).status).toBe(1);
      ann.json(['forget', '--text', 'Zbigniew', '--yes']);

      await server().resume();
      ann.json(['team', 'sync']);
      expect(await serverText(urls.ann)).toContain('now test it');
      expect(await serverText(urls.ann)).not.toContain('zbigniew');
    });

    it('in which the server accepts connections and never answers holds up no session', async () => {
      const silent = createServer((socket) => socket.resume().on('error', () => {})).listen(0, '127.0.0.1');
      await once(silent, 'listening');
      onTestFinished(() => void silent.close());
      // Far longer than the test may take. What a hook leaves to a process of its own ends when this one does.
      const ann = machineOn(`postgres://ann@127.0.0.1:${silent.address().port}/team?connect_timeout=600`);
      new ActedSession(ann).ask('Add a limiter').write('limiter.ts', 'text').exit();
      expect(new ActedSession(ann).baton).toContain('Add a limiter');
      expect(ann.json(['search', 'limiter'])).toMatchObject({
        partial: true,
        warnings: [expect.stringContaining('has not answered')],
      });
    });

    it('that ends in an older backup is made good by one command', async () => {
      const urls = await server().createTeams({ acme: ['ann'] });
      const ann = machineOn(urls.ann);
      const [kept, forgotten] = [ann.talk(['Before the backup']), ann.talk(['Forgotten later'])];
      ann.json(['ingest']);
      const dump = join(server().folder, 'older.dump');
      await server().run('pg_dump', '-Fc', '-f', dump, urls.admin);
      const later = ann.talk(['After the backup']);
      ann.json(['forget', '--session', forgotten, '--yes']);
      ann.json(['ingest']);
      await server().run('pg_restore', '--create', '--clean', '-d', server().url(), dump);

      ann.json(['team', 'sync', '--all']);
      expect((await onServer(urls.ann)).map(({ id }) => id)).toEqual([kept, later]);
    });
  });
});
