import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { madeUpToken } from '../test-support/secrets.ts';
import { CLAUDE, Claude, injections } from './rig/claude.ts';
import { Omp, shell } from './rig/omp.ts';
import { bash, call, leaks, readIn } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const claude = (mode) => async () => {
  const client = await Claude.create(mode);
  client.env.CLAUDE_CODE_MAX_RETRIES = '0';
  return client;
};
/** `low` is a context that is due for a relay, and `failing` a status that the client passes on at once. */
const HARNESSES = {
  'Claude Code': { create: claude('mod'), run: bash, low: 300_000, failing: 429 },
  omp: { create: () => Omp.create({ config: { retry: { enabled: false } } }), run: shell, low: 130_000, failing: 400 },
  "Claude Code's fallback hooks": { create: claude('hooks'), run: bash },
};
const { "Claude Code's fallback hooks": _, ...FULL } = HARNESSES;

async function ready(create, settings = {}) {
  const client = await create();
  client.git('switch', '-c', 'night');
  client.write('SPEC.md', 'Write the modules, one at a time.\n');
  client.write(join(client.carryonHome, 'config.json'), JSON.stringify({ autopilot: settings }));
  return client;
}

const has = (client, path) => existsSync(join(client.project, path));
const status = (client) => client.json(['autopilot', 'status']);
const prompts = (request) => request.text.match(/carryon autopilot, loop \d+/g) ?? [];

/** The run's report, once it is written. */
async function ending(client, terminal) {
  const file = () =>
    ['DONE', 'HALTED']
      .map((name) => `.autopilot/${name}.md`)
      .find((path) => has(client, path) && readIn(client, path).startsWith('# Autopilot'));
  // Each turn has the usual time.
  for (let seen = -1; !file(); seen = client.model.requests.length)
    await until(
      () => file() || client.model.requests.length > seen,
      () => terminal?.screen(),
    );
  return { ...status(client).report, text: readIn(client, file()), file: file() };
}

/** Shows that no further loop begins. The turn that was under way may still be making requests. */
async function expectStill(client) {
  const loops = () => prompts(client.mainRequests().at(-1));
  await sleep(1500);
  const before = loops();
  await sleep(2500);
  expect(loops()).toEqual(before);
}

const task = (run, number, more = {}) => [
  {
    ...run(
      `echo ${number} > m${number}.txt && git add m${number}.txt && git commit -qm "Add module ${number}" && echo "- [x] Module ${number}" >> .autopilot/TASKS.md`,
    ),
    ...more,
  },
  { text: `Module ${number} is in.`, ...more },
];
const declareDone = (run) => [run('echo "All modules are in." > .autopilot/DONE.md'), { text: 'Finished.' }];

describe.each(Object.entries(FULL))('in %s', (_, { create, run, low, failing }) => {
  it('a run of 30 turns crosses two relays, and finishes once the verify command passes', async () => {
    const client = await ready(create);
    const secret = madeUpToken();
    client.write('../verify.sh', `sleep 3; test -f m29.txt || { echo "29 is missing, token ${secret}"; exit 1; }`);
    client.git('config', 'carryon.verify', 'sh ../verify.sh');
    const terminal = await client.open();
    for (let number = 1; number <= 27; number++)
      client.model.script(task(run, number, number % 10 === 0 ? { contextTokens: low } : {}));
    client.model.script([
      ...declareDone(run),
      ...task(run, 29),
      run('echo "- [ ] Docs" >> .autopilot/TASKS.md; echo "Tabs? I assumed not." >> .autopilot/QUESTIONS.md'),
      ...declareDone(run),
    ]);
    await terminal.type('/carryon:autopilot SPEC.md');
    const report = await ending(client, terminal);

    expect(report).toMatchObject({ file: '.autopilot/DONE.md', end: { reason: 'done' }, progress: { loops: 30 } });
    expect(report.progress.tokens).toBeGreaterThan(4 * low);
    for (const text of [
      'Commits (28)',
      'Finished tasks (28)',
      'Open tasks (1)',
      'Tabs? I assumed not.',
      'All modules are in.',
    ])
      expect(report.text).toContain(text);
    const last = client.mainRequests().at(-1);
    expect(prompts(last)[0]).toMatch(/loop 21$/);
    expect(injections(last)[0]).toContain('Module 20 is in.');
    expect(last.text).toMatch(/29 is missing, token \{\{GITHUB/);
    expect(client.json(['status']).receipts.map(({ occasion }) => occasion)).toEqual(['handoff', 'handoff']);
    expect(client.git('status', '--porcelain')).toBe('?? SPEC.md');
    expect(leaks(client, { secret })).toEqual([]);
    await expectStill(client);
  });

  it('halts at each of its limits', async () => {
    const client = await ready(create);
    const terminal = await client.open();
    const haltOf = async (settings, args, steps) => {
      client.write(join(client.carryonHome, 'config.json'), JSON.stringify({ autopilot: settings }));
      client.model.script(steps);
      const before = client.model.requests.length;
      await terminal.type(`/carryon:autopilot ${args}`);
      await until(
        () => client.mainRequests(before).length >= steps.length,
        () => terminal.screen(),
      );
      const { end, progress } = await ending(client, terminal);
      await expectStill(client);
      return [end.reason, progress.loops, client.mainRequests(before).length];
    };
    const [idle, failure] = [{ text: 'Thinking.' }, { status: failing, text: 'Slow down' }];

    expect(await haltOf({}, '2 SPEC.md', [...task(run, 1), ...task(run, 2)])).toEqual(['loops', 2, 4]);
    expect(await haltOf({}, 'SPEC.md', Array(5).fill(idle))).toEqual(['idle', 5, 5]);
    expect(await haltOf({ tokens: 5000 }, 'SPEC.md', [...task(run, 3, { contextTokens: 6000 })])).toEqual([
      'tokens',
      1,
      2,
    ]);
    expect(await haltOf({ hours: 2 / 3600 }, 'SPEC.md', [{ ...run('touch late'), delayMs: 2500 }, idle])).toEqual([
      'time',
      0,
      2,
    ]);
    expect(has(client, 'late')).toBe(false);
    expect(await haltOf({}, 'SPEC.md', [run('echo "No database." > .autopilot/HALTED.md'), idle])).toEqual([
      'blocked',
      1,
      2,
    ]);
    const retrying = { retries: 2, retrySeconds: 1 };
    expect(await haltOf(retrying, 'SPEC.md', [failure, ...task(run, 4), failure, failure, failure])).toEqual([
      'errors',
      1,
      6,
    ]);
  });

  it.each([
    ['typing', (terminal) => terminal.type('Leave it for now'), 'takeover'],
    ['a shell line', (terminal) => terminal.type('!true'), 'takeover'],
    ['Esc', (terminal) => terminal.press('Escape'), 'takeover'],
    ['`carryon autopilot stop`', (_, client) => client.json(['autopilot', 'stop']), 'stopped'],
  ])('ends on %s', async (how, act, reason) => {
    const client = await ready(create);
    const terminal = await client.open();
    let hasActed = false;
    const held = async () => {
      await until(
        () => hasActed,
        () => 'Nobody acted.',
      );
      // Esc cancels the request, so its answer is not needed.
      return { ...run('touch after'), delayMs: how === 'Esc' ? 600_000 : 3000 };
    };
    client.model.script([...task(run, 1), held]);
    await terminal.type('/carryon:autopilot SPEC.md');
    await until(
      () => client.mainRequests().length === 3,
      () => terminal.screen(),
    );
    await act(terminal, client);
    hasActed = true;
    expect(await ending(client, terminal)).toMatchObject({ end: { reason }, commits: [{ subject: 'Add module 1' }] });
    if (how !== 'Esc')
      await until(
        () => client.mainRequests().length > 3,
        () => terminal.screen(),
      );
    await expectStill(client);
    if (reason === 'stopped') expect(has(client, 'after')).toBe(false);
  });

  it('halts when the model refuses to answer, and does not ask again', async () => {
    const client = await ready(create);
    const terminal = await client.open();
    client.model.script([...task(run, 1), ...Array(10).fill({ text: 'I', stopReason: 'refusal' })]);
    await terminal.type('/carryon:autopilot SPEC.md');
    const { end, text } = await ending(client, terminal);
    expect([end.reason, text]).toEqual(['blocked', expect.stringContaining('The model refused')]);
    await expectStill(client);
  });

  it('is resumed after a kill', async () => {
    const client = await ready(create);
    const first = await client.open();
    client.model.script([...task(run, 1), { text: 'Never seen.', delayMs: 60_000 }]);
    await first.type('/carryon:autopilot SPEC.md');
    await until(
      () => client.mainRequests().length === 3,
      () => first.screen(),
    );
    process.kill(first.pid, 'SIGKILL');
    await first.waitForExit();
    expect(status(client).state).toBe('cut-off');

    const second = await client.open();
    await second.waitFor('/carryon:autopilot resume');
    client.model.script([...task(run, 2), ...declareDone(run)]);
    await second.type('/carryon:autopilot resume');
    const { end, progress, commits } = await ending(client, second);
    expect([end.reason, progress.loops, commits.length]).toEqual(['done', 3, 2]);
  });

  it('is started from the CLI with nobody at the prompt, in a worktree that it makes', async () => {
    const client = await create();
    if (client instanceof Claude) client.putOnPath('claude', CLAUDE);
    client.write('Night work.md', 'Write the modules.\n');
    client.write('../verify.sh', 'sleep 12');
    client.git('config', 'carryon.verify', 'sh ../verify.sh');
    for (let number = 1; number <= 10; number++)
      client.model.script(task(run, number, number === 3 ? { contextTokens: 4 * low } : {}));
    client.model.script(declareDone(run));
    const flags =
      client instanceof Claude ? ['-p', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'] : ['-p'];
    await client.carryonAsync(['autopilot', 'start', '--worktree', 'Night work.md', '--', ...flags]);
    const cwd = join(client.root, 'project-night-work');
    const { report } = client.json(['autopilot', 'status'], { cwd });
    expect(report).toMatchObject({
      branch: 'autopilot-night-work',
      end: { reason: 'done' },
      progress: { loops: 11 },
      uncommitted: [],
    });
    expect(client.mainRequests()[0].text).toContain(`the spec in ${join(cwd, '.autopilot/SPEC.md')} carried out`);
  });
});

describe.each(Object.entries(HARNESSES))('in %s', (name, { create, run }) => {
  it('a destructive command is refused during a run, and so is a question', async () => {
    const client = await ready(create);
    client.write('data/rows.txt', 'precious\n');
    client.git('add', 'data');
    client.git('commit', '-m', 'Add data');
    const options = [
      { label: 'Yes', description: 'y' },
      { label: 'No', description: 'n' },
    ];
    const question = { id: 'q', question: 'Tabs?', header: 'Style', multiSelect: false, options };
    const terminal = await client.open();
    client.model.script([
      run('echo draft >> data/rows.txt; echo new > data/new.txt'),
      run(`cd data && sh -c 'rm -r -f ../data'`),
      run('git -C data reset --hard; git clean -fd'),
      run('echo "unclosed'),
      { text: 'Refused.' },
      name === 'omp'
        ? call('ask', { questions: [question] })
        : call('AskUserQuestion', { questions: [{ ...question, id: undefined }] }),
      ...declareDone(run),
    ]);
    await terminal.type('/carryon:autopilot SPEC.md');
    const { refused, text, progress } = await ending(client, terminal);
    expect([readIn(client, 'data/rows.txt'), readIn(client, 'data/new.txt')]).toEqual(['precious\ndraft\n', 'new\n']);
    expect([refused.length, progress.loops]).toEqual([4, 2]);
    expect(text).toContain('git -C data reset --hard');
    for (const told of ['move the folder aside', 'Simplify it', 'nobody is here'])
      expect(client.mainRequests().at(-1).text).toContain(told);

    await client.waitForEnd(terminal, 'Finished.');
    await client.turn(terminal, 'Now clean up', [run('git clean -fdq data')]);
    expect(has(client, 'data/new.txt')).toBe(false);
  });
});
