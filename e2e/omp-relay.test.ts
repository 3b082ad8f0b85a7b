import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { injections } from './rig/claude.ts';
import { Omp, shell, write } from './rig/omp.ts';
import { call } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const FIRST = 'Add rate limiting to the API, and never touch the billing module';
const SECOND = 'Now cover the limiter with tests, using fake timers only';
const EVERYTHING = [FIRST, SECOND, '- src/limiter.ts', '- test/limiter.test.ts'];
const FILLER = 'Some ordinary words about the shop. '.repeat(1200);

const compacting = (method) => ({
  config: { compaction: { keepRecentTokens: 10, methodOrder: [method] } },
  seesImages: method === 'snapcompact',
  compactsItself: method === 'remote',
});
const missing = (baton, texts) => texts.filter((text) => !baton?.includes(text));

/** A session that has done some work. The scripted summary keeps none of it, so only a baton can. */
async function working(options) {
  const omp = await Omp.create(options);
  const terminal = await omp.open();
  const [first] = await omp.turn(terminal, FIRST, [write('src/limiter.ts')]);
  expect(injections(first)).toEqual([]);
  return { omp, terminal };
}

describe('compaction', () => {
  it.each(['soft', 'handoff', 'snapcompact', 'remote'])(
    'by %s is followed by one whole baton, which stays put',
    async (method) => {
      const omp = await Omp.create(compacting(method));
      const rpc = await omp.connect();
      const compact = () => rpc.send(method === 'handoff' ? 'handoff' : 'compact');
      const talk = async () => {
        for (let round = 0; round < 4; round++) await rpc.turn('go on', [{ text: FILLER }]);
        await rpc.turn('ok', [{ text: 'Done.', contextTokens: 80_000 }]);
      };
      await rpc.turn(FIRST, [write('src/limiter.ts')]);
      await talk();
      await compact();
      const [before, after] = await rpc.turn(SECOND, [write('test/limiter.test.ts')]);
      expect(injections(before)).toEqual([expect.stringMatching(new RegExp(`${FIRST}[\\s\\S]*- src/limiter.ts`))]);
      expect(after.text.replaceAll('\nephemeral', '')).toContain(before.text.replaceAll('\nephemeral', ''));

      await talk();
      await compact();
      const [baton, ...others] = injections((await rpc.turn('continue'))[0]);
      expect([missing(baton, EVERYTHING), others]).toEqual([[], []]);
      await rpc.close();

      expect(readFileSync(omp.sessionFiles()[0], 'utf8').match(/"method":"\w+"/g)).toEqual(
        Array(2).fill(`"method":"${method}"`),
      );
      expect(injections((await omp.headless('and now?', [], ['--continue']))[0])).toEqual([baton]);
      expect(omp.git('status', '--porcelain')).toBe('?? src/\n?? test/');
    },
  );

  it('in mid-turn is followed at once by the baton, with the edit just before it', async () => {
    const { omp, terminal } = await working(compacting('soft'));
    const requests = await omp.turn(terminal, SECOND, [write('test/limiter.test.ts', 'x', { contextTokens: 190_000 })]);
    expect(omp.model.requests.map(({ kind }) => kind)).toContain('compaction');
    const [baton, ...others] = injections(requests.at(-1));
    expect([missing(baton, EVERYTHING), others]).toEqual([[], []]);
  });

  it('that the agent asks for, with `new_context`, is followed by the baton', async () => {
    const omp = await Omp.create({
      config: { compaction: { experimentalContextManagement: true, keepRecentTokens: 10 } },
    });
    const rpc = await omp.connect();
    await rpc.turn(FIRST, [write('src/limiter.ts')]);
    const [, after] = await rpc.turn('go on', [call('new_context')]);
    expect(missing(injections(after)[0], [FIRST, '- src/limiter.ts'])).toEqual([]);
  });

  it('by shake, which leaves no summary, is followed by the baton too', async () => {
    const omp = await Omp.create({ config: { compaction: { methodOrder: ['shake'], thresholdTokens: 60_000 } } });
    const rpc = await omp.connect();
    const outputs = Array.from({ length: 6 }, (_, index) => shell(`yes 'line ${index} of a long log' | head -1800`));
    await rpc.turn(FIRST, [write('src/limiter.ts'), ...outputs, { text: 'Done.', contextTokens: 62_000 }]);
    const next = (await rpc.turn(SECOND)).at(-1);
    expect(next.text).toContain('[shaken');
    expect(missing(injections(next).at(-1), [FIRST, '- src/limiter.ts'])).toEqual([]);
  });
});

it.each(['/clear', '/new'])('delivers a brief after %s, and the whole baton on request', async (clear) => {
  const { omp, terminal } = await working();
  await omp.turn(terminal, SECOND);
  await terminal.type(clear);
  await until(
    () => omp.json(['status']).receipts.length === 1,
    () => terminal.screen(),
  );
  const [next] = await omp.turn(terminal, 'What were we doing here before?');
  const [brief] = injections(next);
  expect(missing(brief, [FIRST, SECOND, 'src/limiter.ts', 'ignore it if the topic is new'])).toEqual([]);
  expect(next.text).not.toContain('Turn 1 is over');

  const [replayed] = await omp.turn(terminal, '/carryon:replay');
  expect(injections(replayed)).toEqual([brief, expect.stringContaining('## Files edited\n- src/limiter.ts')]);
  expect(replayed.text).toContain('The user wants to carry on from an earlier session');

  const command = `carryon replay --session ${/session (\S+)\n<\/carryon/.exec(brief)[1]}`;
  expect(injections((await omp.turn(terminal, 'Get the rest', [shell(command)])).at(-1))).toHaveLength(3);
  expect(omp.json(['status']).receipts.map(({ occasion }) => occasion)).toEqual(['request', 'request', 'clear']);
  expect(omp.json(['sessions']).sessions.map(({ title }) => title)).toEqual(['What were we doing here before?', FIRST]);
});

it('delivers the whole baton after kill -9 in mid-turn, and leaves no engine behind', async () => {
  const { omp, terminal } = await working();
  omp.model.script([write('test/limiter.test.ts'), shell('/bin/sleep 300')]);
  await terminal.type(SECOND);
  expect(omp.engines()).toHaveLength(1);
  await omp.killDuring(terminal, 'sleep 300');
  await until(
    () => omp.engines().length === 0,
    () => 'The engine outlived omp.',
  );

  const restarted = await omp.open();
  const [baton] = injections((await omp.turn(restarted, 'go on'))[0]);
  expect(missing(baton, [...EVERYTHING, 'on record for: /bin/sleep 300'])).toEqual([]);
  expect(restarted.screen()).toMatch(/which\s+was\s+cut\s+off/);
});

it("delivers an explicit handoff whole, with the agent's notes and tasks, past a headless run", async () => {
  const { omp, terminal } = await working();
  const list = [{ phase: 'Limiter', items: ['Write the limiter', 'Wire it in'] }];
  const [asked] = await omp.turn(terminal, '/carryon:handoff stress the cache', [
    call('todo', { op: 'init', list }),
    call('todo', { op: 'done', task: 'Write the limiter' }),
    shell("carryon handoff --next 'Wire the limiter into app.ts' --avoid 'Use Redis'"),
  ]);
  expect(asked.text).toMatch(/carryon has already recorded[\s\S]*stress the cache/);
  await omp.exit(terminal);

  const [scheduled] = await omp.headless('Run the nightly lint job and report', [write('lint.txt')]);
  expect(injections(scheduled)).toEqual([]);

  const [baton] = injections((await omp.turn(await omp.open(), 'go on'))[0]);
  expect(missing(baton, [FIRST, 'Next step: Wire the limiter into app.ts', 'Do not: Use Redis', 'Wire it in'])).toEqual(
    [],
  );
  expect(baton).not.toMatch(/nightly|carryon:handoff/);
});

it('gives two terminals their own work, and adds nothing on resume', async () => {
  const { omp, terminal } = await working();
  const other = await omp.open();
  const [first] = await omp.turn(other, 'Rewrite the README for the new release', [write('README.md')]);
  expect(injections(first)).toEqual([]);

  await terminal.type('/clear');
  await other.type('/clear');
  const mine = injections((await omp.turn(terminal, 'continue'))[0]).join();
  const theirs = injections((await omp.turn(other, 'continue'))[0]).join();
  expect([mine.includes(FIRST), mine.includes('README')]).toEqual([true, false]);
  expect([theirs.includes(FIRST), theirs.includes('README')]).toEqual([false, true]);

  await omp.exit(other);
  const [resumed] = await omp.turn(await omp.open(['--resume', omp.sessionFiles()[1]]), 'and the changelog');
  expect(injections(resumed).join()).toBe(theirs);
});

it('gives a branch nothing, keeps the turn that it left out of its baton, and still finds that turn', async () => {
  const omp = await Omp.create(compacting('soft'));
  const rpc = await omp.connect();
  await rpc.turn(FIRST, [write('src/limiter.ts')]);
  await rpc.turn('Actually rewrite the whole thing in Perl', [write('limiter.pl')]);
  const [original] = omp.sessionFiles();
  await rpc.send('branch', { entryId: omp.entryOf('Perl').id });
  expect(injections((await rpc.turn(SECOND, [write('test/limiter.test.ts')]))[0])).toEqual([]);
  await rpc.send('compact');
  const [baton] = injections((await rpc.turn('continue'))[0]);
  expect([missing(baton, EVERYTHING), /Perl|limiter\.pl/.test(baton)]).toEqual([[], false]);

  expect(omp.json(['search', 'Perl', '--kind', 'prompt']).hits).toHaveLength(1);
  expect(omp.json(['search', 'billing module', '--kind', 'prompt']).hits).toHaveLength(1);
  expect(omp.json(['timeline', 'src/limiter.ts']).changes).toHaveLength(1);

  await rpc.send('switch_session', { sessionPath: original });
  const [news] = injections((await rpc.turn('where were we?'))[0]);
  expect(news).toContain(SECOND);
});

it("counts a subagent's edits, also after /clear, and none of its words as the user's", async () => {
  const { omp, terminal } = await working();
  await terminal.type('/clear');
  omp.model.script([write('docs/limits.md'), call('yield', { data: 'written' })], 'Document the limits');
  await omp.turn(terminal, 'Have a helper write the documentation', [
    call('task', { context: 'A shop.', tasks: [{ name: 'Writer', task: 'Document the limits' }] }),
  ]);
  await omp.exit(terminal);
  const baton = omp.carryon(['replay', '--print']).stdout;
  expect(missing(baton, ['- docs/limits.md', 'Document the limits'])).toEqual([]);
  expect(baton.match(/<user-typed>.*/g)).toEqual(['<user-typed>Have a helper write the documentation</user-typed>']);
  expect(omp.json(['sessions']).sessions).toHaveLength(2);
});

it('goes on when the store is broken, and says so once', async () => {
  const omp = await Omp.create();
  omp.write(`${omp.carryonHome}/store.db`, 'not a database, and long enough for SQLite to notice');
  const rpc = await omp.connect();
  await rpc.turn(FIRST, [write('src/limiter.ts')]);
  expect(await rpc.turn(SECOND)).toHaveLength(1);
  expect(rpc.notices()).toEqual([expect.stringContaining('Work is not being saved')]);
});
