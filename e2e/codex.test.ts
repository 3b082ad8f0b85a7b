import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { madeUpToken } from '../test-support/secrets.ts';
import { injections } from './rig/claude.ts';
import { type AppServer, Codex, inScript, patch, script, shell } from './rig/codex.ts';
import { leaks, placeholderOf, readIn, strayNotices } from './rig/steps.ts';

const GOAL = 'Add tax to the cart, and never round prices.';
const addsTax = patch('*** Add File: tax.js\n+export const tax = 0.2;');

function expectBaton(request) {
  expect(injections(request).at(-1)).toMatch(/never round prices.*## Files edited\n- tax\.js/s);
}

test.each(['Scripted', 'OpenAI'])(
  'one baton follows a compaction in mid-turn, and one before a resumed turn, with the provider %s',
  async (provider) => {
    const codex = await Codex.create({ install: true, provider });
    const full = { contextTokens: 250_000 };
    const [, compacted] = await codex.headless(GOAL, [
      { ...addsTax, ...full },
      { text: 'Added.', ...full },
    ]);
    const [resumed] = await codex.headless('Go on.', [], ['resume', '--last']);
    expect(codex.model.requests.filter(({ kind }) => kind === 'compaction')).toHaveLength(2);
    for (const request of [compacted, resumed]) {
      expect(injections(request)).toHaveLength(1);
      expectBaton(request);
    }
  },
);

test('in the terminal, a baton follows /compact, /clear, /new and a kill', async () => {
  const codex = await Codex.create({ install: true });
  const terminal = await codex.open();
  await codex.turn(terminal, GOAL, [addsTax]);

  await terminal.type('/compact');
  await codex.waitForEnd(terminal, 'ompacted');
  expectBaton((await codex.turn(terminal, 'Go on.'))[0]);
  await terminal.waitFor('was carried over into the new context');

  await codex.clear(terminal);
  const [cleared] = await codex.turn(terminal, 'Go on.');
  expectBaton(cleared);
  expect(cleared?.text.split('<carryon-history>')[0]).not.toContain('never round');

  await codex.clear(terminal, '/new');
  expectBaton((await codex.turn(terminal, 'Go on.'))[0]);

  codex.model.script([shell('sleep 987', { yield_time_ms: 30_000 })]);
  await terminal.type('Now run the slow check.');
  await codex.killDuring(terminal, 'sleep 987');
  const next = await codex.open();
  codex.write('app.conf', madeUpToken());
  const [recovered] = await codex.turn(next, 'Go on.', [shell('cat app.conf'), shell('true')]);
  expectBaton(recovered);
  expect(injections(recovered).at(-1)).toContain('sleep 987');
  await next.waitFor(/from your Codex session, which was cut off.*carryon: A secret was masked/s);
  await codex.exit(next);
  expect(strayNotices(codex)).toEqual([]);
});

test("two sessions on one server do not take each other's work", async () => {
  const codex = await Codex.create({ install: true });
  await codex.withServer(async ({ call, next }: AppServer) => {
    async function session(text: string, more = {}) {
      const { thread } = await call<{ thread: { id: string } }>('thread/start', { cwd: codex.project, ...more });
      const input = [{ type: 'text', text }];
      await Promise.all([next('turn/completed'), call('turn/start', { threadId: thread.id, input })]);
      return codex.mainRequests().at(-1);
    }
    codex.model.script([addsTax]);
    await session(GOAL);
    expect((await session('Go on.'))?.text).not.toContain('never round');
    expect((await session('Go on.', { sessionStartSource: 'clear' }))?.text).not.toContain('never round');
  });
  expect(codex.json(['sessions', '--all']).sessions).toHaveLength(3);
});

test('results are masked, an edit round-trips, and a patch that fails quotes no secret', async () => {
  const codex = await Codex.create({ install: true });
  const secrets = { token: madeUpToken() };
  codex.write('.env', `TOKEN=${secrets.token}\nMODE=test\n`);
  const editing = (context: string) => (request) => {
    const token = placeholderOf(request, 'TOKEN');
    return patch(`*** Update File: .env\n@@\n-TOKEN=${token}\n+API_TOKEN=${token}\n ${context}`);
  };
  const requests = await codex.headless('Rename the token.', [
    script('await Promise.all(["true", "cat .env; exit 1"].map((cmd) => tools.exec_command({ cmd })))'),
    editing('MODE=wrong'),
    editing('MODE=test'),
    inScript('mcp__carryon__search', { query: 'token' }),
  ]);
  expect(requests[1]?.text).toContain('The call ran to its end');
  expect(requests[2]?.text).toContain('this patch was not applied');
  expect(readIn(codex, '.env')).toBe(`API_TOKEN=${secrets.token}\nMODE=test\n`);
  expect(leaks(codex, secrets)).toEqual([]);
  expect(requests[0]?.text).toContain('carryon:history');
  expect(requests[4]?.text).toContain('From past sessions, kept by carryon');
});

test('doctor sees that trust is missing, and an upgrade keeps it', async () => {
  const codex = await Codex.create();
  const finding = () => JSON.stringify(JSON.parse(codex.carryon(['doctor', '--json']).stdout));
  expect(codex.carryon(['install', 'codex', '--yes']).stdout).toContain('Trust all');
  expect(finding()).toContain('you have not trusted them');
  await codex.trustHooks();
  expect(finding()).not.toContain('trusted');

  codex.write(join(codex.codexHome, 'skills/carryon/hook.sh'), '# An older version\n');
  codex.json(['install', 'codex', '--yes']);
  const listed = await codex.withServer(({ call }) => call('hooks/list', { cwds: [codex.project] }));
  expect(listed).toMatchObject({ data: [{ warnings: [], hooks: Array(11).fill({ trustStatus: 'trusted' }) }] });

  const hooksFile = join(codex.codexHome, 'hooks.json');
  const installed = readIn(codex, '../home/.codex/hooks.json');
  codex.write(hooksFile, installed.replace('86400', '600'));
  expect(finding()).toContain("skips carryon's hooks for Stop,");
  codex.write(hooksFile, installed);

  codex.json(['uninstall', 'codex', '--yes']);
  expect(existsSync(hooksFile)).toBe(false);
});

test('autopilot starts the next turn and guards its commands, and the gauge asks for a handoff', async () => {
  const codex = await Codex.create({ install: true });
  codex.git('switch', '-c', 'night');
  codex.write('SPEC.md', 'Add tax.\n');
  const steps = [shell('git reset --hard'), { ...shell('true'), contextTokens: 235_000 }, shell('true'), addsTax];
  const told = (await codex.headless('$carryon:autopilot 2 SPEC.md', steps)).at(-1)?.text;
  expect(told).toContain('Command blocked by PreToolUse hook: carryon');
  expect(told).toContain('of the context is left before compaction');
  expect(told).toContain('carryon autopilot, loop 2');
});
