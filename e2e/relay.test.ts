import { readdirSync } from 'node:fs';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { lacks, Postgres, query } from '../test-support/postgres.ts';
import { Claude, injections } from './rig/claude.ts';
import { until } from './rig/terminal.ts';

const FIRST = 'Add rate limiting to the API, and never touch the billing module';
const SECOND = 'Now cover the limiter with tests, using fake timers only';

const STORES = lacks('postgres') ? ['SQLite'] : ['SQLite', 'PostgreSQL'];
const SETUPS = STORES.flatMap((store) => ['mod', 'hooks'].map((mode) => [mode, store]));

describe.each(SETUPS)('the relay on the %s, with %s', (mode, store) => {
  let server: Postgres | undefined;
  beforeAll(async () => {
    if (store === 'PostgreSQL') server = await Postgres.start();
    return () => server?.remove();
  }, 60_000);

  async function installed() {
    const claude = await Claude.create(mode);
    if (server) claude.env.CARRYON_DATABASE_URL = (await server.createTeams({ acme: ['ann'] })).ann;
    return claude;
  }

  /** Waits until the server has had a prompt, with no command to send it. */
  async function arrival(claude, prompt) {
    const titles = () => query(claude.env.CARRYON_DATABASE_URL, 'select title from carryon.sessions');
    await expect.poll(titles, { timeout: 30_000 }).toContainEqual({ title: prompt });
  }

  /** A session that has done some work. The scripted summary keeps none of it, so only a baton can. */
  async function working(args = []) {
    const claude = await installed();
    const terminal = await claude.open(args);
    const [first] = await claude.turn(terminal, FIRST, [claude.writes('src/limiter.ts')]);
    expect(injections(first)).toEqual([]);
    if (server) await arrival(claude, FIRST);
    return { claude, terminal };
  }

  it('delivers the whole baton after each manual compaction, still with the first request', async () => {
    const { claude, terminal } = await working();
    await terminal.type('/compact');
    await terminal.waitFor('Compacted');
    const [afterFirst] = await claude.turn(terminal, SECOND, [claude.writes('test/limiter.test.ts')]);
    expect(afterFirst.text).toContain('A summary that keeps no detail.');
    expect(injections(afterFirst)).toEqual([expect.stringMatching(new RegExp(`${FIRST}[\\s\\S]*- src/limiter.ts`))]);

    await terminal.type('/compact');
    await until(
      () => claude.json(['status']).receipts.length === 2,
      () => terminal.screen(),
    );
    const [afterSecond] = await claude.turn(terminal, 'continue');
    const baton = injections(afterSecond).at(-1);
    for (const text of [FIRST, SECOND, '- src/limiter.ts', '- test/limiter.test.ts']) expect(baton).toContain(text);
    expect(claude.json(['status']).harnesses[0]).toMatchObject({ installed: true, mode });
    expect(claude.git('status', '--porcelain')).toBe('?? src/\n?? test/');
  });

  it('delivers the baton after an automatic compaction in mid-turn, with the edit just before it', async () => {
    const { claude, terminal } = await working();
    const requests = await claude.turn(terminal, SECOND, [
      { ...claude.writes('test/limiter.test.ts'), contextTokens: 390_000 },
    ]);
    expect(claude.model.requests.map(({ kind }) => kind)).toContain('compaction');
    const [baton, ...others] = injections(requests.at(-1));
    for (const text of [FIRST, SECOND, '- src/limiter.ts', '- test/limiter.test.ts']) expect(baton).toContain(text);
    expect(others).toEqual([]);
  });

  it('holds the prompt that set off an automatic compaction', async () => {
    const { claude, terminal } = await working();
    await claude.turn(terminal, 'Explain how the limiter handles bursts', [], 390_000);
    const [baton] = injections((await claude.turn(terminal, SECOND))[0]);
    expect(baton).toContain(`Last request: <user-typed>${SECOND}`);
  });

  it('delivers a brief after /clear, and the whole baton on request', async () => {
    const { claude, terminal } = await working();
    await claude.turn(terminal, SECOND);
    await claude.clear(terminal);
    const [next] = await claude.turn(terminal, 'What were we doing?');
    const [brief] = injections(next);
    for (const text of [FIRST, SECOND, 'src/limiter.ts', 'ignore it if the topic is new'])
      expect(brief).toContain(text);
    expect(Buffer.byteLength(brief)).toBeLessThanOrEqual(1000);

    const [replayed] = await claude.turn(terminal, '/carryon:replay');
    expect(injections(replayed)).toEqual([brief, expect.stringContaining('## Files edited\n- src/limiter.ts')]);

    const command = `carryon replay --session ${/session (\S+)\n<\/carryon/.exec(brief)[1]}`;
    const fetched = await claude.turn(terminal, 'Get the rest', [{ calls: [{ tool: 'Bash', input: { command } }] }]);
    expect(injections(fetched.at(-1))).toHaveLength(3);
    expect(claude.json(['status']).receipts.map(({ occasion }) => occasion)).toEqual(['request', 'request', 'clear']);
  });

  it('delivers the whole baton after kill -9 in mid-turn, and leaves no engine behind', async () => {
    const { claude, terminal } = await working();
    claude.model.script([
      claude.writes('test/limiter.test.ts'),
      { calls: [{ tool: 'Bash', input: { command: 'sleep 300' } }] },
    ]);
    await terminal.type(SECOND);

    expect(claude.engines()).toHaveLength(mode === 'mod' ? 1 : 0);
    await claude.killDuring(terminal, 'sleep 300');
    await until(
      () => claude.engines().length === 0,
      () => 'The engine outlived its client.',
    );

    const restarted = await claude.open();
    const [next] = await claude.turn(restarted, 'go on');
    const [baton] = injections(next);
    for (const text of [FIRST, SECOND, '- src/limiter.ts', '- test/limiter.test.ts', 'on record for: sleep 300']) {
      expect(baton).toContain(text);
    }
    expect(restarted.screen()).toMatch(/which\s+was\s+cut\s+off/);

    await restarted.type('/compact');
    await restarted.waitFor('Compacted');
    const [afterCompaction] = await claude.turn(restarted, 'ok');
    expect(injections(afterCompaction).at(-1)).toContain(`First request: <user-typed>${FIRST}`);
    await claude.exit(restarted);
    await until(
      () => claude.engines().length === 0,
      () => 'The engine outlived its client.',
    );
  });

  it("delivers an explicit handoff whole, with the agent's notes, past a headless run", async () => {
    const { claude, terminal } = await working();
    const command = "carryon handoff --next 'Wire the limiter into app.ts' --avoid 'Use Redis'";
    await claude.turn(terminal, '/carryon:handoff', [{ calls: [{ tool: 'Bash', input: { command } }] }]);
    await claude.exit(terminal);

    const [scheduled] = await claude.headless('Run the nightly lint job and report', [claude.writes('lint.txt')]);
    expect(injections(scheduled)).toEqual([]);

    const [next] = await claude.turn(await claude.open(), 'go on');
    const [baton] = injections(next);
    for (const text of [FIRST, 'Next step: Wire the limiter into app.ts', 'Do not: Use Redis'])
      expect(baton).toContain(text);
    expect(baton).not.toContain('nightly');
  });

  it('gives two terminals their own work, and adds nothing on resume', async () => {
    const { claude, terminal } = await working();
    const other = await claude.open();
    const [first] = await claude.turn(other, 'Rewrite the README for the new release', [claude.writes('README.md')]);
    expect(injections(first)).toEqual([]);

    await claude.clear(terminal);
    await claude.clear(other);
    const mine = injections((await claude.turn(terminal, 'continue'))[0]).join();
    const theirs = injections((await claude.turn(other, 'continue'))[0]).join();
    expect([mine.includes(FIRST), mine.includes('README')]).toEqual([true, false]);
    expect([theirs.includes(FIRST), theirs.includes('README')]).toEqual([false, true]);

    await claude.exit(other);
    const [resumed] = await claude.turn(await claude.open(['--continue']), 'and the changelog');
    expect(injections(resumed).join()).toBe(theirs);
  });

  it('leaves a rewound turn out of the baton', async () => {
    const { claude, terminal } = await working();
    await claude.turn(terminal, 'Actually rewrite the whole thing in Perl');
    await terminal.type('/rewind');
    await terminal.answer('❯ (current)', 'Up');
    await terminal.answer('(current)');
    await terminal.answer('Restore conversation');
    await until(
      () => !terminal.screen().includes('Turn 2 is over'),
      () => terminal.screen(),
    );
    await terminal.press('C-u');
    await claude.turn(terminal, SECOND);
    await terminal.type('/compact');
    await terminal.waitFor('Compacted');
    const [baton] = injections((await claude.turn(terminal, 'continue'))[0]);
    expect([FIRST, SECOND, 'Perl'].map((text) => baton.includes(text))).toEqual([true, true, false]);
  });

  it.runIf(store === 'PostgreSQL')('goes on while the server is down, says so once, and catches up', async () => {
    const { claude, terminal } = await working();
    onTestFinished(() => server.resume());
    await server.crash();
    await claude.turn(terminal, SECOND);
    // No turn waits for the server, so it is a later one that tells of the failure.
    await until(
      () => readdirSync(claude.carryonHome).some((name) => name.startsWith('fault-')),
      () => 'The outage was not noticed.',
    );
    for (const prompt of ['Explain the limiter', 'And its tests']) await claude.turn(terminal, prompt);
    expect(terminal.screen().match(/Work is being kept on this machine/g)).toHaveLength(1);
    await claude.clear(terminal);
    const [brief] = injections((await claude.turn(terminal, 'What were we doing?'))[0]);
    expect(brief).toContain(FIRST);

    await server.resume();
    await claude.exit(terminal);
    await arrival(claude, 'What were we doing?');
    const elsewhere = { env: { CARRYON_HOME: `${claude.carryonHome}-elsewhere` } };
    expect(claude.json(['search', 'fake timers'], elsewhere).hits[0].snippet).toBe(SECOND);
  });

  it.runIf(store === 'SQLite')('goes on when the store is broken, and says so once', async () => {
    const claude = await Claude.create(mode);
    claude.write(`${claude.carryonHome}/store.db`, 'not a database, and long enough for SQLite to notice');
    const terminal = await claude.open();
    await claude.turn(terminal, FIRST, [claude.writes('src/limiter.ts')]);
    await claude.turn(terminal, SECOND);
    expect(terminal.screen().match(/Work is not being saved/g)).toHaveLength(1);
  });
});
