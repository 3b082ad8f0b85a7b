import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Claude, injections } from './rig/claude.ts';
import { bash } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const TASK = 'Port the importer to streams, one module at a time';

const nudgesIn = (request) =>
  request.text.match(/carryon: (?:about )?\d+% of the context is left before compaction\. \w+/g) ?? [];
const noticesOn = (terminal) => terminal.screen().match(/\d+% of the context is left/g) ?? [];
/** The size of a context that has this much left. Never a context's first size: the client raises its threshold for that. */
const leaving = (percent, threshold = 367_000) => Math.ceil((threshold * (100 - percent)) / 100);

/** A hook takes the count from the transcript, which lags. So this command lasts until it is there itself. */
const untilRecorded = ({ claudeDir }, mark) =>
  bash(`until grep -rqs ${mark} '${claudeDir}/projects'; do sleep 0.1; done`);

describe.each([
  ['the default model', [], 367_000],
  ['--autocompact 200000', ['--autocompact', '200000'], 167_000],
])('with %s', (_, args, threshold) => {
  const step = (percent) => ({ ...bash('true'), contextTokens: leaving(percent, threshold) });

  it('says nothing early, takes each step once, and shows two notices at most', async () => {
    const claude = await Claude.create('mod');
    const terminal = await claude.open(args);
    const turn = async (prompt, percent) =>
      (await claude.turn(terminal, prompt, [step(percent)], leaving(percent, threshold))).at(-1);
    const handoffs = () => claude.json(['status']).store.handoffs;

    await claude.turn(terminal, TASK);
    await turn('next', 61);
    await terminal.waitFor('61% left before compaction');
    expect(handoffs()).toBe(0);
    expect(nudgesIn(await turn('next', 41))).toEqual([]);
    expect([handoffs(), noticesOn(terminal)]).toEqual([1, []]);
    await turn('next', 35);
    expect(nudgesIn(await turn('next', 31))).toEqual([]);
    expect(noticesOn(terminal)).toEqual(['35% of the context is left']);

    await turn('next', 30);
    expect(nudgesIn(await turn('next', 21))).toEqual([expect.stringMatching(/30%.* At$/)]);
    await turn('next', 20);
    expect(nudgesIn(await turn('next', 15))).toEqual([
      expect.stringMatching(/30%.* At$/),
      expect.stringMatching(/20%.* Now$/),
    ]);
    expect(noticesOn(terminal)).toEqual(['35% of the context is left', '30% of the context is left']);
    expect(claude.model.requests.map(({ kind }) => kind)).not.toContain('compaction');
  });

  it('carries a task through three contexts with no keystroke', async () => {
    const claude = await Claude.create('mod');
    const terminal = await claude.open(args);
    await terminal.type('/carryon:autonomous');
    await terminal.waitFor('Autonomous mode is on');
    const context = (name) => [
      claude.writes(`${name}.ts`),
      step(28),
      { ...bash(`carryon handoff --next 'Go on after ${name}'`), contextTokens: leaving(27, threshold) },
      { text: 'Handing off.', contextTokens: leaving(27, threshold) },
    ];
    claude.model.script([
      ...context('reader'),
      ...context('parser'),
      claude.writes('writer.ts'),
      { text: 'All three are ported.' },
    ]);
    await terminal.type(TASK);
    await claude.waitForEnd(terminal, 'All three are ported.');

    const last = claude.mainRequests().at(-1);
    expect([injections(last).length, nudgesIn(last), last.text.includes('Go on after reader')]).toEqual([1, [], false]);
    for (const text of [TASK, 'reader.ts', 'parser.ts', 'Next step: Go on after parser'])
      expect(injections(last)[0]).toContain(text);
    expect(claude.json(['status']).receipts.map(({ occasion }) => occasion)).toEqual(['handoff', 'handoff']);
    expect(claude.json(['sessions']).sessions).toHaveLength(3);
  });
});

it('relays with no keystroke under -p, when the config says so', async () => {
  const claude = await Claude.create('mod');
  claude.carryon(['config', 'set', 'gauge.autonomous', 'true']);
  const low = { contextTokens: leaving(25) };
  const requests = await claude.headless(TASK, [claude.writes('reader.ts'), { text: 'The parser is next.', ...low }]);
  expect(injections(requests.at(-1))).toEqual([
    expect.stringMatching(new RegExp(`${TASK}.*The parser is next.*reader.ts`, 's')),
  ]);
});

it.each([140, 44])('relays on one keystroke, and falls silent on another, %i columns wide', async (columns) => {
  const claude = await Claude.create('mod');
  const terminal = await claude.open([], { columns });
  await claude.turn(terminal, TASK, [claude.writes('reader.ts')], leaving(29));
  await terminal.waitFor(/29% left.*9: Relay +0: Not now/);
  claude.model.script([bash('true'), { text: 'Going on.', contextTokens: leaving(29) }]);
  await terminal.press('9');
  await claude.waitForEnd(terminal, 'Going on.');
  expect(injections(claude.mainRequests().at(-1))).toEqual([expect.stringContaining(`<user-typed>${TASK}`)]);

  await terminal.answer('Not now', '0');
  await claude.turn(terminal, 'next', [], leaving(10));
  await terminal.waitFor('10% left');
  expect(terminal.screen()).not.toMatch(/Compaction is close|Not now/);
});

describe.each(['mod', 'hooks'])('on the %s', (mode) => {
  it('takes the steps again after a compaction, and not because of the old count', async () => {
    const claude = await Claude.create(mode);
    const terminal = await claude.open();
    const low = (mark) => [bash('true'), { ...untilRecorded(claude, mark), contextTokens: leaving(25) }];
    expect(nudgesIn((await claude.turn(terminal, TASK, low('first-mark'), leaving(25))).at(-1))).toHaveLength(1);
    await terminal.type('/compact');
    await terminal.waitFor('Compacted');
    expect(nudgesIn((await claude.turn(terminal, 'next', [untilRecorded(claude, 'second-mark')])).at(-1))).toEqual([]);
    const again = (await claude.turn(terminal, 'next', low('third-mark'), leaving(25))).at(-1);
    expect([nudgesIn(again).length, again.text.includes('enter plan mode')]).toEqual([1, mode === 'hooks']);
  });

  it('measures to the point at which a percentage has the client compact', async () => {
    const claude = await Claude.create(mode);
    claude.env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE = '50';
    const step = (percent, mark) => ({ ...untilRecorded(claude, mark), contextTokens: leaving(percent, 490_000) });
    const [, , low] = await claude.headless(TASK, [bash('true'), step(25, 'first-mark'), step(-1, 'second-mark')]);
    expect(nudgesIn(low)).toEqual([expect.stringContaining('25%')]);
    expect(claude.model.requests.map(({ kind }) => kind).slice(-2)).toEqual(['compaction', 'main']);
  });

  it('answers the commands that only report with no model call', async () => {
    const claude = await Claude.create(mode);
    const terminal = await claude.open();
    await claude.turn(terminal, TASK, [claude.writes('reader.ts'), ...Array(4).fill(bash('exit 1'))], 100_000);
    const before = claude.model.requests.length;
    const answers = {
      status: /73% left[\s\S]*Last saved/,
      health: /Health 70 of 100: warning[\s\S]*exit 1[\s\S]*1 file, 1 edited/,
      help: /carryon:autonomous +go on in/,
      forget: /Nothing will be carried over/,
    };
    for (const [name, answer] of Object.entries(answers)) {
      await terminal.type(`/carryon:${name}`);
      await terminal.waitFor(answer);
      await terminal.press('C-u');
    }
    // The client sends a side request of its own some time after a turn.
    expect(claude.mainRequests(before)).toEqual([]);
    await claude.clear(terminal);
    expect(injections((await claude.turn(terminal, 'Something else now'))[0])).toEqual([]);
  });
});

it("on the hooks, adds the gauge to the user's status line, and uninstalling restores that", async () => {
  const claude = await Claude.create('hooks');
  const settings = `{\n\t"statusLine": { "type": "command", "command": "echo \\"it's mine\\"" }\n}`;
  const path = claude.write(join(claude.claudeDir, 'settings.json'), settings);
  claude.carryon(['statusline', '--setup']);
  const terminal = await claude.open();
  await claude.turn(terminal, TASK, [], leaving(50));
  await terminal.waitFor(/it's mine +█{5}░{5} ~50% left/);
  await claude.exit(terminal);
  claude.json(['uninstall', '--yes']);
  expect(readFileSync(path, 'utf8')).toBe(settings);
});

it('on the hooks, delivers the handoff when a plan is approved with "clear context"', async () => {
  const claude = await Claude.create('hooks');
  claude.write(join(claude.claudeDir, 'settings.json'), '{ "showClearContextOnPlanAccept": true }');
  const terminal = await claude.open();
  claude.model.script([
    { ...claude.writes('reader.ts'), contextTokens: leaving(25) },
    bash("carryon handoff --next 'Port the parser'"),
    { calls: [{ tool: 'ToolSearch', input: { query: 'select:EnterPlanMode,ExitPlanMode' } }] },
    { calls: [{ tool: 'EnterPlanMode' }] },
    ({ text }) => ({
      calls: [
        {
          tool: 'Write',
          input: { file_path: /\/tmp\/[^\n]*?\/plans\/[\w-]+\.md/.exec(text)[0], content: '# Port the rest' },
        },
      ],
    }),
    { calls: [{ tool: 'ExitPlanMode' }] },
    { text: 'Going on.' },
  ]);
  await terminal.type(TASK);
  await terminal.answer('clear context', '1');
  await until(
    () => injections(claude.mainRequests().at(-1)).length > 0,
    () => terminal.screen(),
  );
  expect(injections(claude.mainRequests().at(-1))).toEqual([
    expect.stringMatching(new RegExp(`${TASK}.*Port the parser`, 's')),
  ]);
});
