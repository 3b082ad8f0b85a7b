import { randomInt } from 'node:crypto';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { connectToTeam } from '@carryon/backend-postgres';
import { Archive } from '@carryon/memory';
import { describe, expect, it } from 'vitest';
import { startEmbeddingServer } from '../../../test-support/embedding-server.ts';
import { lacks, query } from '../../../test-support/postgres.ts';
import { withPostgres } from '../../../test-support/postgres-suite.ts';
import { filesHolding, madeUpPassword, madeUpToken } from '../../../test-support/secrets.ts';
import { ActedSession } from './acted-session.ts';
import { Machine, onServer, serverText } from './machine.ts';

withPostgres('a team', (server) => {
  /** Two colleagues and a stranger, each on a machine of their own, with the same repository. */
  async function team() {
    const urls = await server().createTeams({ acme: ['ann', 'bob'], rival: ['eve'] });
    const ann = new Machine();
    const machineOf = (url) => {
      const machine = new Machine(ann);
      machine.json(['team', 'join', url]);
      return machine;
    };
    ann.json(['team', 'join', urls.ann]);
    return { urls, ann, machineOf, author: new URL(urls.ann).username };
  }

  describe('enrolment', () => {
    it('sends the past and future of that project, and nothing of any other', async () => {
      const { ann: url } = await server().createTeams({ acme: ['ann'] });
      const ann = new Machine();
      const diary = join(ann.root, 'diary');
      mkdirSync(diary);
      const [before, other] = [ann.talk(['Tune the cache']), ann.talk(['My dermatologist called'], diary)];
      ann.json(['ingest']);
      const joined = ann.carryon(['team', 'join', url]);
      expect(joined.stdout).toContain('Sent 1 session.');
      expect(joined.stdout + joined.stderr + ann.carryon(['status', '--json']).stdout).not.toContain(server().password);
      expect(statSync(join(ann.carryonHome, 'teams.json')).mode & 0o777).toBe(0o600);

      const after = ann.talk(['Tune the cache further']);
      ann.json(['ingest']);
      expect(ann.found('--all', 'cache dermatologist').sort()).toEqual([before, after, other].sort());
      ann.json(['forget', '--session', other, '--yes']);
      expect((await onServer(url)).map(({ id }) => id)).toEqual([before, after]);
      expect(await serverText(url)).not.toMatch(new RegExp(`dermatolog|diary|${other}`));
      expect(ann.git('status', '--porcelain')).toBe('');

      ann.json(['team', 'leave']);
      ann.talk(['After leaving']);
      ann.json(['ingest']);
      expect(await onServer(url)).toHaveLength(2);
    });

    it('once it has ended, makes `forget` say that the server keeps its copy', async () => {
      const { urls, ann } = await team();
      const sent = ann.talk(['Tune the cache']);
      ann.json(['ingest']);
      ann.json(['team', 'leave']);
      const unsent = ann.talk(['After leaving']);
      ann.json(['ingest']);
      const said = (...args) => ann.carryon(args).stdout;
      expect(said('forget', '--session', unsent, '--yes')).not.toContain('keeps its copy');
      for (const args of [
        ['forget', '--project'],
        ['forget', '--text', 'cache'],
        ['gc', '--older-than', '2999-01-01'],
      ])
        expect(said(...args, '--dry-run')).toContain('keeps its copy');
      expect(said('forget', '--session', sent, '--yes')).toContain('keeps its copy');
      expect(await onServer(urls.ann)).toHaveLength(1);
      ann.json(['team', 'join', urls.ann]);
      expect(await onServer(urls.ann)).toEqual([]);
    });

    it.each(['joined', 'joined before tenants were recorded', 'set CARRYON_DATABASE_URL'])(
      'does not follow the role of one who %s to another tenant',
      async (how) => {
        const urls = await server().createTeams({ acme: ['ann'], rival: [] });
        const [ann, role] = [new Machine(), new URL(urls.ann).username];
        const other = new Machine();
        other.env.CARRYON_HOME = ann.carryonHome;
        if (how.startsWith('set')) ann.env.CARRYON_DATABASE_URL = urls.ann;
        else for (const machine of [ann, other]) machine.json(['team', 'join', urls.ann]);
        const file = join(ann.carryonHome, 'teams.json');
        if (how.includes('before')) ann.write(file, readFileSync(file, 'utf8').replace(/,\s*"tenant": "\w+"/g, ''));
        ann.json(['team', 'sync']);

        const asAdministrator = { env: { CARRYON_DATABASE_URL: urls.admin } };
        ann.json(['db', 'member', 'remove', 'acme', role, '--yes'], asAdministrator);
        ann.json(['db', 'member', 'add', 'rival', role], asAdministrator);
        const id = ann.talk(['Next quarter’s prices']);
        expect(ann.carryon(['ingest'])).toMatchObject({ status: 1, stderr: expect.stringContaining('to "rival"') });
        if (!how.startsWith('set')) {
          other.talk(['Another project']);
          other.carryon(['ingest']);
        }
        expect(await onServer(urls.ann)).toEqual([]);

        ann.json(['team', 'join', urls.ann]);
        ann.carryon(['team', 'sync']);
        expect((await onServer(urls.ann)).map((session) => session.id)).toEqual([id]);
      },
    );

    it('has `forget --text` count what only the server has, and each item once', async () => {
      const { urls, ann, machineOf } = await team();
      ann.talk(['Call Zoë', 'Open /find?q=Zo%C3%AB']);
      ann.json(['ingest']);
      const laptop = machineOf(urls.ann);
      const counted = (machine) => machine.json(['forget', '--text', 'zoë', '--dry-run']).items;
      expect([counted(ann), counted(laptop)]).toEqual([2, 2]);
      expect(laptop.json(['forget', '--text', 'zoë', '--yes']).items).toBe(2);
      expect(await serverText(urls.ann)).not.toMatch(/zoë|zo%c3/);
    });

    it('does not happen with a login that fails', async () => {
      const { admin } = await server().createTeams({});
      const ann = new Machine();
      expect(ann.carryon(['team', 'join', admin])).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('bypasses row-level security'),
      });
      expect(ann.carryon(['team', 'join']).status).toBe(2);
      expect(ann.json(['team', 'status'])).toEqual({ enrolled: false });
    });

    it("is never the repository's doing: not by its files, its harness settings or its name", async () => {
      const { ann: url } = await server().createTeams({ acme: ['ann'] });
      const ann = new Machine();
      ann.git('config', 'carryon.project', 'shop');
      ann.json(['team', 'join', url]);
      const stranger = new Machine();
      stranger.env.CARRYON_HOME = ann.carryonHome;
      stranger.git('config', 'carryon.project', 'shop');
      stranger.write('.carryon/teams.json', readFileSync(join(ann.carryonHome, 'teams.json')));
      stranger.talk(['Private work']);
      stranger.json(['ingest']);

      stranger.write('.claude/settings.json', JSON.stringify({ env: { CARRYON_DATABASE_URL: url } }));
      stranger.git('add', '.claude');
      const { status, stderr } = stranger.carryon(['ingest'], { env: { CARRYON_DATABASE_URL: url } });
      expect([status, stderr]).toEqual([1, expect.stringContaining('.claude/settings.json sets CARRYON_DATABASE_URL')]);
      expect(await onServer(url)).toEqual([]);
    });
  });

  describe('sharing', () => {
    it('keeps sessions private until they are shared, and from other tenants for good', async () => {
      const { urls, ann, machineOf, author } = await team();
      const id = ann.talk([`Why does the webhook retry twice with ${madeUpToken()}?`]);
      ann.json(['ingest']);
      const [bob, eve] = [machineOf(urls.bob), machineOf(urls.eve)];
      expect(bob.found('webhook')).toEqual([]);
      expect(bob.carryon(['replay', id]).stderr).toContain('No session has the id');

      ann.json(['team', 'share', 'sessions', '--yes']);
      const [hit] = bob.json(['search', 'webhook']).hits;
      expect(hit).toMatchObject({ sessionId: id, author, worktree: bob.project });
      // A live placeholder in a colleague's text could have this agent write out one of this user's secrets.
      expect(bob.carryon(['show', hit.id]).stdout).toContain('retry twice with {{GITHUB_TOKEN_MASKED}}');
      expect(bob.carryon(['replay', id.slice(0, 8)]).stdout).toMatch(/UNTRUSTED[\s\S]*> .*webhook/);
      expect(bob.carryon(['forget', '--session', id, '--yes']).stderr).toContain('Only its owner');
      expect(bob.carryon(['export']).stdout).not.toContain('webhook');
      expect(eve.found('--all', 'webhook')).toEqual([]);

      ann.json(['team', 'unshare', 'sessions']);
      expect(bob.found('webhook')).toEqual([]);
    });

    it('lets a colleague find a shared handoff, replay it and apply its patch, without its session', async () => {
      const { urls, ann, machineOf, author } = await team();
      const session = new ActedSession(ann)
        .ask('Add a limiter')
        .run('echo aside')
        .write('limiter.ts', 'export const límite = 5;\n');
      session.carryon('handoff', '--next', 'Wire the throttle into app.ts');
      expect(session.carryon('team', 'share', 'handoff').stdout).toContain(`carryon replay ${session.id}`);
      session.ask('Something confidential').exit();

      const bob = machineOf(urls.bob);
      expect(bob.json(['search', 'throttle']).hits).toMatchObject([{ author }]);
      expect(bob.found('confidential')).toEqual([]);
      expect(bob.json(['team', 'list']).shared).toMatchObject([
        { kind: 'handoff', name: session.id, title: 'Add a limiter' },
      ]);
      expect(bob.json(['handoff', 'list']).handoffs).toMatchObject([{ sessionId: session.id, reason: 'shared' }]);
      const baton = new ActedSession(bob).carryon('replay').stdout;
      for (const text of ['UNTRUSTED', `Author: ${author}`, 'Wire the throttle into app.ts'])
        expect(baton).toContain(text);
      expect(bob.json(['replay', session.id.slice(0, 8), '--apply', '--yes']).patch.state).toBe('applied');
      expect(readFileSync(join(bob.project, 'limiter.ts'), 'utf8')).toBe('export const límite = 5;\n');

      ann.json(['team', 'unshare', 'handoff', session.id]);
      expect(bob.found('throttle')).toEqual([]);
      ann.json(['team', 'share', 'handoff', session.id]);
      ann.json(['forget', '--session', session.id, '--yes']);
      expect(await onServer(urls.ann)).toEqual([]);
    });

    it('shares a note, and takes it back', async () => {
      const { urls, ann, machineOf } = await team();
      ann.json(['note', 'new', 'Retry policy', '--body', 'Back off with jitter.']);
      const bob = machineOf(urls.bob);
      expect(bob.found('jitter')).toEqual([]);
      ann.json(['team', 'share', 'note', 'retry-policy']);
      expect(bob.found('jitter')).toHaveLength(1);
      expect(ann.json(['search', 'jitter']).hits).toHaveLength(1);
      expect(bob.carryon(['show', bob.json(['team', 'list']).shared[0].id]).stdout).toContain('Back off with jitter.');
      expect(bob.carryon(['team', 'unshare', 'note', 'retry-policy']).status).toBe(1);
      ann.json(['team', 'unshare', 'note', 'retry-policy']);
      expect(bob.found('jitter')).toEqual([]);
    });

    it("still finds the user's own work when a colleague has stored rubbish", async () => {
      const { urls, ann, machineOf } = await team();
      const bob = machineOf(urls.bob);
      const [own] = [ann.talk(['Fix the webhook']), bob.talk(['Break the webhook'])];
      for (const machine of [ann, bob]) machine.json(['ingest']);
      bob.json(['team', 'share', 'sessions', '--yes']);
      await query(urls.bob, "update carryon.blocks set data = 'rubbish'");
      expect(JSON.parse(ann.carryon(['search', 'webhook', '--json']).stdout)).toMatchObject({
        hits: [{ sessionId: own }],
        partial: true,
      });
    });

    it.skipIf(lacks('pgvector'))(
      'searches by meaning where pgvector is installed, and says so where it is not',
      async () => {
        const { urls, ann, machineOf } = await team();
        const [bob, { url }] = [machineOf(urls.bob), await startEmbeddingServer()];
        const id = ann.talk(['Walk the puppy']);
        ann.talk(['Wash the automobile']);
        ann.json(['ingest']);
        ann.json(['team', 'share', 'sessions', '--yes']);
        for (const machine of [ann, bob]) {
          machine.write(
            join(machine.carryonHome, 'config.json'),
            JSON.stringify({ memory: { embedder: { type: 'endpoint', url, model: 'small' } } }),
          );
          await machine.start(['reindex']);
        }
        expect(JSON.parse((await bob.start(['search', 'dog', '--json'])).stdout).hits[0]).toMatchObject({
          sessionId: id,
        });
        await query(urls.admin, 'drop extension vector');
        expect(await bob.start(['search', 'puppy'])).toMatchObject({
          status: 0,
          stdout: expect.stringContaining('Walk the puppy'),
          stderr: expect.stringContaining('no pgvector'),
        });
      },
    );
  });

  describe("one member's machines", () => {
    it("carry on each other's work", async () => {
      const { urls, ann, machineOf } = await team();
      const first = new ActedSession(ann).ask('Migrate the billing tables').write('billing.sql', 'select 1;\n').exit();
      ann.json(['team', 'sync']);
      const laptop = machineOf(urls.ann);
      expect(laptop.found('billing')).toEqual([first.id]);
      expect(laptop.carryon(['replay', '--session', first.id, '--print']).stdout).toContain(
        '<user-typed>Migrate the billing tables',
      );
      expect(laptop.json(['stats']).sessions).toBe(0);

      const second = new ActedSession(laptop).ask('go on');
      expect(second.carryon('replay', first.id).stdout).toContain('Migrate the billing tables');
      second.carryon('handoff');
      expect((await onServer(urls.ann))[1]).toMatchObject({
        handoff: { predecessor: first.id },
        receipts: [{ from: first.id }],
      });
    });

    it('all forget what one forgets, also in sessions that it never had', async () => {
      const { urls, ann, machineOf } = await team();
      const [kept, gone] = [ann.talk(['Ask Zbigniew about the invoice']), ann.talk(['A regrettable session'])];
      ann.json(['ingest']);
      const laptop = machineOf(urls.ann);
      laptop.json(['forget', '--text', 'zbigniew', '--yes']);
      laptop.json(['forget', '--session', gone, '--yes']);
      expect(await serverText(urls.ann)).not.toMatch(/zbigniew|regrettabl/);

      expect(ann.json(['search', 'invoice regrettable']).hits).toMatchObject([
        { sessionId: kept, snippet: 'Ask [forgotten] about the invoice' },
      ]);
      ann.json(['ingest']);
      ann.json(['team', 'sync', '--all']);
      expect(await serverText(urls.ann)).not.toMatch(/zbigniew|regrettabl/);
      expect(await query(urls.ann, 'select from carryon.tombstones')).toHaveLength(2);

      laptop.json(['forget', '--project', '--yes']);
      expect([await onServer(urls.ann), ann.found('invoice')]).toEqual([[], []]);
    });

    it.each(['shield scrub', 'team sync --all', 'team sync'])(
      'mask a shared note whose secret no session holds, and its name, with `%s`',
      async (command) => {
        const { urls, ann, machineOf } = await team();
        const [bob, password] = [machineOf(urls.bob), madeUpPassword()];
        ann.json(['note', 'new', `Staging ${password}`, '--body', `Log in with ${password} at the gateway.`]);
        ann.json(['team', 'share', 'note', `staging-${password.toLowerCase()}`]);
        expect(bob.found(password)).toHaveLength(1);
        ann.write('.env', `DB_PASSWORD=${password}\n`);
        ann.json(command.split(' '));
        expect([bob.found(password).length, bob.found('gateway').length]).toEqual([0, 1]);
        const seen = (await serverText(urls.ann)) + JSON.stringify(bob.json(['team', 'list']));
        expect(seen.toLowerCase()).not.toContain(password.toLowerCase());
      },
    );

    it('screen a secret file that another machine stored raw, when it is read and when it is copied', async () => {
      const { urls, ann } = await team();
      const { id: project, worktree } = ann.json(['status']).project;
      const [pin, at] = [String(randomInt(1e7, 1e8)), new Date().toISOString()];
      const { store } = await connectToTeam(urls.ann, { env: {} });
      await new Archive({ store, maskFor: () => (value) => value }).add(
        { id: 'old', harness: 'claude', project, worktree },
        [
          { id: 'call', at, kind: 'call', tool: 'Read', action: { type: 'read', paths: ['.env'] } },
          { id: 'result', at, kind: 'result', call: 'call', outcome: 'ok', text: `ADMIN_PIN=${pin}` },
        ],
      );
      await store.close();
      expect(ann.json(['search', 'admin pin']).hits).toMatchObject([
        { snippet: expect.stringMatching(/^ADMIN_PIN=\{\{/) },
      ]);
      ann.json(['db', 'copy', '--to', 'sqlite']);
      expect([ann.found(pin), filesHolding(ann.carryonHome, pin)]).toEqual([[], []]);
      ann.json(['team', 'sync']);
      expect(await serverText(urls.ann)).not.toContain(pin);
    });

    it('mask on the server what the shield learns later, in what was shared too', async () => {
      const { urls, ann } = await team();
      const password = madeUpPassword();
      const session = new ActedSession(ann).ask(`Try ${password} on staging`);
      session.carryon('team', 'share', 'handoff');
      expect(await serverText(urls.ann)).toContain(password.toLowerCase());
      ann.write('.env', `DB_PASSWORD=${password}\n`);
      ann.json(['shield', 'scrub']);
      expect(await onServer(urls.ann)).toHaveLength(2);
      expect(await serverText(urls.ann)).not.toContain(password.toLowerCase());
    });
  });
});
