import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { CLI } from '../test-support/scratch.ts';
import { Claude, injections } from './rig/claude.ts';
import { bash } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const REPOSITORY = fileURLToPath(new URL('..', import.meta.url));
const REQUEST = 'Add rate limiting to the API, and never touch the billing module';
/** A clear brings the brief, and a prompt that asks to go on the whole baton. */
const BRIEF_AND_BATON = [`Goal and last request: ${REQUEST}`, `<user-typed>${REQUEST}`].map((text) =>
  expect.stringContaining(text),
);

async function expectRelayThrough(claude, mode) {
  const terminal = await claude.open();
  await claude.turn(terminal, REQUEST);
  await claude.clear(terminal);
  expect(injections((await claude.turn(terminal, 'continue'))[0])).toEqual(BRIEF_AND_BATON);
  expect(claude.json(['status']).harnesses[0].mode).toBe(mode);
}

it("passes the client's own validation, as a plugin and as a marketplace", async () => {
  const claude = await Claude.create();
  expect(await claude.run('plugin', 'validate', join(REPOSITORY, 'packages/adapter-claude/plugin'))).toContain(
    'Validation passed',
  );
  expect(await claude.run('plugin', 'validate', REPOSITORY)).toContain('Validation passed');
});

it('falls back on the hooks when the mod does not load', async () => {
  const claude = await Claude.create('mod');
  claude.write(join(claude.claudeDir, 'skills/carryon/hooks/mod.js'), "import 'node:fs';");
  claude.env.CARRYON_MOD = '1';
  await expectRelayThrough(claude, 'hooks');
});

it('on the fallback hooks, keeps one engine for a session, wherever the agent goes, and none after it', async () => {
  const claude = await Claude.create('hooks');
  const soleEngine = (but?: number) =>
    until(
      () => claude.hookEngines().length === 1 && claude.hookEngines().find((pid) => pid !== but),
      () => `Engines: ${claude.hookEngines()}`,
    );
  const terminal = await claude.open();
  const first = await soleEngine();
  await claude.turn(terminal, REQUEST, [bash('mkdir src && cd src'), bash('false'), claude.writes('a.txt')]);
  expect(await soleEngine()).toBe(first);
  await claude.clear(terminal);
  await soleEngine(first);
  await claude.exit(terminal);
  await claude.waitUntilGone();
});

it('from the marketplace, says in one line how to get the engine, and works once that is on the PATH', async () => {
  const claude = await Claude.create();
  await claude.run('plugin', 'marketplace', 'add', REPOSITORY);
  await claude.run('plugin', 'install', 'carryon@carryon');
  const terminal = await claude.open();
  await claude.turn(terminal, 'Say hello');
  await claude.turn(terminal, 'Say it again');
  expect(terminal.screen().match(/No engine/g)).toHaveLength(1);
  await claude.exit(terminal);

  claude.putOnPath('carryon', CLI);
  await expectRelayThrough(claude, 'mod');
});

it('delivers once when both the marketplace and the installer have added it', async () => {
  const claude = await Claude.create('mod');
  await claude.run('plugin', 'marketplace', 'add', REPOSITORY);
  await claude.run('plugin', 'install', 'carryon@carryon');
  claude.putOnPath('carryon', CLI);
  await expectRelayThrough(claude, 'mod');
});

it.each(['mod', 'hooks'])(
  'saves the work after an upgrade has removed the Node that installed it: %s',
  async (mode) => {
    const claude = await Claude.create();
    const node = join(claude.root, 'node');
    copyFileSync(process.execPath, node);
    const flags = ['--yes', mode === 'mod' ? '--mod' : '--no-mod'];
    execFileSync(node, [CLI, 'install', 'claude', ...flags], { cwd: claude.project, env: claude.env, stdio: 'pipe' });
    rmSync(node);
    const [request] = await claude.headless(REQUEST);
    expect(JSON.stringify(request)).toMatch(/mcp__\w*carryon__search/);
    expect(claude.json(['status'])).toMatchObject({
      project: { sessions: 1 },
      harnesses: expect.arrayContaining([expect.objectContaining({ mode })]),
    });
  },
);

it("starts the engine again after it is killed, and leaves the user's own hooks running", async () => {
  const claude = await Claude.create('mod');
  const log = join(claude.root, 'user-hook.log');
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: `echo ran >> '${log}'` }] }] };
  claude.write(join(claude.claudeDir, 'settings.json'), JSON.stringify({ hooks }));
  const terminal = await claude.open();
  await claude.turn(terminal, REQUEST);
  process.kill(claude.engines()[0], 'SIGKILL');
  await until(
    () => claude.engines().length === 0,
    () => 'The engine survived.',
  );
  await claude.clear(terminal);
  expect(injections((await claude.turn(terminal, 'continue'))[0])).toEqual(BRIEF_AND_BATON);
  expect(readFileSync(log, 'utf8')).toBe('ran\nran\n');
});

it('does nothing with CARRYON_DISABLE=1, or once it is uninstalled', async () => {
  const claude = await Claude.create('mod');
  claude.env.CARRYON_DISABLE = '1';
  const engines = [];
  await claude.headless(REQUEST, [
    () => {
      engines.push(...claude.engines());
      return { text: 'Done.' };
    },
  ]);
  expect(engines).toEqual([]);
  delete claude.env.CARRYON_DISABLE;
  claude.json(['uninstall', '--yes']);
  await claude.headless(REQUEST);
  expect(claude.json(['status']).store.events).toBe(0);
  expect(await claude.run('plugin', 'list')).not.toContain('carryon');
});

it("knows an agent of the user's own that only reads, and lets several of it run at once", async () => {
  const claude = await Claude.create('mod');
  claude.carryon(['config', 'set', 'guard.agents', 'true']);
  claude.write(
    join(claude.claudeDir, 'agents/auditor.md'),
    '---\nname: auditor\ndescription: Reads\ntools: Read\n---\nAudit.\n',
  );
  const calls = ['LANE_A', 'LANE_B'].map((prompt) => ({
    tool: 'Agent',
    input: { description: 'Audit', prompt, subagent_type: 'auditor' },
  }));
  const started = () =>
    new Set(claude.model.requests.map(({ kind }) => kind).filter((kind) => kind.startsWith('LANE')));
  const onceBothRun = () =>
    until(
      () => started().size === 2 && { text: 'Read.' },
      () => 'Only one was let in.',
    );
  for (const { input } of calls) claude.model.script([onceBothRun], input.prompt);
  await claude.headless('Audit it', [{ calls }]);
  expect(started().size).toBe(2);
});

it('keeps its engine, and says nothing, when the user interrupts a tool call', async () => {
  const claude = await Claude.create('mod');
  const terminal = await claude.open();
  claude.model.script([{ calls: [{ tool: 'Bash', input: { command: 'sleep 30' } }] }]);
  await terminal.type(REQUEST);
  await until(
    () => claude.processes(/^sleep/).length > 0,
    () => terminal.screen(),
  );
  const engines = claude.engines();
  await terminal.press('Escape');
  await terminal.waitFor('Interrupted');
  await claude.turn(terminal, 'Try it another way then', [claude.writes('a.txt')]);
  expect(terminal.screen()).not.toContain('carryon:');
  expect(claude.engines()).toEqual(engines);
});

it('works when it is installed for the project alone, and doctor sees it turned off', async () => {
  const claude = await Claude.create();
  claude.json(['install', 'claude', '--scope', 'project', '--yes']);
  await expectRelayThrough(claude, 'mod');
  expect([claude.git('status', '--short'), claude.json(['doctor']).ok]).toEqual(['', true]);

  await claude.run('plugin', 'disable', 'carryon@skills-dir');
  expect(claude.carryon(['doctor']).stdout).toMatch(/FAIL +Claude Code .*turns the plugin off/);
  await claude.run('plugin', 'enable', 'carryon@skills-dir');
  expect(claude.json(['doctor']).ok).toBe(true);
});

it('delivers once when it is installed for both the user and the project', async () => {
  const claude = await Claude.create('mod');
  claude.json(['install', 'claude', '--scope', 'project', '--yes']);
  await expectRelayThrough(claude, 'mod');
});
