import { describe, expect, it } from 'vitest';
import { injections } from './rig/claude.ts';
import { Omp, shell, write } from './rig/omp.ts';

const TASK = 'Port the importer to streams, one module at a time';

const nudgesIn = (request) => request.text.match(/carryon: \d+% of the context is left before compaction\. \w+/g) ?? [];
const compactions = (omp) => omp.model.requests.filter(({ kind }) => kind === 'compaction');
/** The size of a context that has this much left. */
const leaving = (percent, threshold = 170_000) => Math.ceil((threshold * (100 - percent)) / 100);

describe.each([
  ['by default', {}, 170_000],
  ['with a threshold in percent', { thresholdPercent: 60 }, 120_000],
])('%s', (_, settings, threshold) => {
  const config = { compaction: { methodOrder: ['soft'], keepRecentTokens: 10, ...settings } };

  it('says nothing early, takes each step once, and reaches nothing left just as omp compacts', async () => {
    const omp = await Omp.create({ config });
    const rpc = await omp.connect();
    const turn = async (percent) => {
      const size = { contextTokens: leaving(percent, threshold) };
      return (await rpc.turn('next', [shell('true', size), { text: 'Done.', ...size }])).at(-1);
    };
    const handoffs = () => omp.json(['status']).store.handoffs;

    await rpc.turn(TASK);
    await turn(62);
    expect(handoffs()).toBe(0);
    expect([nudgesIn(await turn(42)), handoffs(), rpc.notices()]).toEqual([[], 1, []]);
    expect(nudgesIn(await turn(33))).toEqual([]);
    await turn(29);
    await turn(19);
    expect(nudgesIn(await turn(1))).toEqual([expect.stringMatching(/29%.* At$/), expect.stringMatching(/19%.* Now$/)]);
    expect(rpc.notices()).toEqual([expect.stringContaining('33%'), expect.stringContaining('29%')]);
    expect(compactions(omp)).toEqual([]);

    await rpc.turn('next', [shell('true', { contextTokens: leaving(-1, threshold) })]);
    expect(compactions(omp)).not.toEqual([]);
    expect(nudgesIn((await rpc.turn('next', [shell('true')])).at(-1))).toEqual([]);
    expect(nudgesIn(await turn(25))).toHaveLength(1);
  });
});

it("takes the project's threshold over the user's", async () => {
  const omp = await Omp.create({ config: { compaction: { thresholdTokens: 150_000 } } });
  omp.write('.omp/config.yml', 'compaction:\n  thresholdTokens: 80000\n');
  const requests = await omp.headless(TASK, [shell('true', { contextTokens: leaving(25, 80_000) })]);
  expect(nudgesIn(requests.at(-1))).toEqual([expect.stringContaining('25%')]);
});

it('measures to the end of the window when omp has no method to compact by', async () => {
  const omp = await Omp.create({ config: { compaction: { strategy: 'off', thresholdTokens: 80_000 } } });
  const requests = await omp.headless(TASK, [shell('true', { contextTokens: leaving(25, 200_000) })]);
  expect([nudgesIn(requests.at(-1)), compactions(omp)]).toEqual([[expect.stringContaining('25%')], []]);
});

it('carries a task through three contexts with no keystroke', async () => {
  const omp = await Omp.create();
  omp.carryon(['config', 'set', 'gauge.autonomous', 'true']);
  const terminal = await omp.open();
  const low = { contextTokens: leaving(27) };
  const context = (name) => [
    write(`${name}.ts`, 'x', low),
    shell(`carryon handoff --next 'Go on after ${name}'`, low),
    { text: 'Handing off.', ...low },
  ];
  omp.model.script([...context('reader'), ...context('parser'), write('writer.ts'), { text: 'All three are ported.' }]);
  await terminal.type(TASK);
  await omp.waitForEnd(terminal, 'All three are ported.');

  const last = omp.mainRequests().at(-1);
  expect([injections(last).length, nudgesIn(last), last.text.includes('Go on after reader')]).toEqual([1, [], false]);
  for (const text of [`last request: <user-typed>${TASK}`, 'reader.ts', 'parser.ts', 'Next step: Go on after parser'])
    expect(injections(last)[0]).toContain(text);
  expect(omp.json(['status']).receipts.map(({ occasion }) => occasion)).toEqual(['handoff', 'handoff']);
});

it('under -p, where it cannot relay, has the agent write its handoff and go on', async () => {
  const omp = await Omp.create();
  omp.carryon(['config', 'set', 'gauge.autonomous', 'true']);
  const last = (await omp.headless(TASK, [write('reader.ts', 'x', { contextTokens: leaving(25) })])).at(-1);
  expect(last.text).toMatch(/25% of the context is left.*Then carry on\./);
});

it.each([140, 50])('relays on one keystroke, and falls silent on another, %i columns wide', async (columns) => {
  const omp = await Omp.create();
  const terminal = await omp.open([], { columns });
  await omp.turn(terminal, TASK, [write('reader.ts')], leaving(29));
  await terminal.waitFor(/29% left.*9: Relay +0: Not now/);
  await omp.turn(terminal, 'Use port 9090', [], leaving(29));
  expect(omp.mainRequests().at(-1).text).toContain('Use port 9090');

  omp.model.script([shell('true'), { text: 'Going on.', contextTokens: leaving(29) }]);
  await terminal.waitFor('9: Relay');
  await terminal.press('9');
  await omp.waitForEnd(terminal, 'Going on.');
  expect(injections(omp.mainRequests().at(-1))).toEqual([expect.stringContaining(`<user-typed>${TASK}`)]);

  await terminal.answer('Not now', '0');
  await omp.turn(terminal, 'next', [], leaving(10));
  await terminal.waitFor('10% left');
  expect(terminal.screen()).not.toMatch(/Compaction is close|Not now/);
});

it('answers the commands that only report with no model call, and relays on command', async () => {
  const omp = await Omp.create();
  const terminal = await omp.open();
  await omp.turn(terminal, TASK, [write('reader.ts'), ...Array(4).fill(shell('exit 1'))], leaving(70));
  const before = omp.model.requests.length;
  const answers = {
    status: /70% left[\s\S]*Last saved/,
    health: /Health 70 of 100: warning[\s\S]*exit 1[\s\S]*1 file, 1 edited/,
    help: /carryon:autonomous +go on in/,
    autonomous: /Autonomous mode is on/,
  };
  for (const [name, answer] of Object.entries(answers)) {
    await terminal.type(`/carryon:${name}`);
    await terminal.waitFor(answer);
  }
  // omp asks for the session's title in its own time.
  expect(omp.mainRequests(before)).toEqual([]);

  const [relayed] = await omp.turn(terminal, '/carryon:relay');
  expect([injections(relayed), relayed.text.includes('Successfully wrote')]).toEqual([
    [expect.stringContaining(TASK)],
    false,
  ]);
});
