import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLI } from '../test-support/scratch.ts';
import { Claude, injections } from './rig/claude.ts';
import { Codex, inScript, shell } from './rig/codex.ts';
import { bash, call } from './rig/steps.ts';

const PREFIXES = { mod: 'mcp__carryon__', hooks: 'mcp__plugin_carryon_carryon__' };
/** No command may leave it, and the client does not start without it. */
const SANDBOX = { enabled: true, allowUnsandboxedCommands: false, failIfUnavailable: true };
const COMMANDS = [
  'search wombats',
  'plan show --log',
  'status',
  'handoff --next Lost',
  'plan update --done 2',
  'doctor',
];

it.each(['mod', 'hooks'])(
  "hands off, keeps plans and notes, and searches in the client's sandbox, on the %s",
  async (mode) => {
    const claude = await Claude.create(mode);
    claude.write(join(claude.claudeDir, 'settings.json'), JSON.stringify({ sandbox: SANDBOX }));
    const tool = (name, input) => call(PREFIXES[mode] + name, input);
    const allowed = `Bash,Write,${['plan', 'record', 'search'].map((name) => PREFIXES.hooks + name)}`;

    const requests = await claude.headless(
      '/carryon:handoff',
      [
        claude.writes('limiter.ts'),
        tool('record', { what: 'Wombats dig at night' }),
        tool('plan', { action: 'new', plan: 'Limit the rate', add: ['Write the limiter', 'Wire it in'] }),
        tool('plan', { action: 'update', done: [1], why: 'A bucket allows bursts' }),
        bash(COMMANDS.map((command) => `echo '@@ ${command}'; carryon ${command} 2>&1; echo "exit $?"`).join('; ')),
        tool('search', { query: 'wombats' }),
        // Only the skill allows this one.
        tool('write_handoff', { next: 'Wire the limiter into app.ts', avoid: ['Use Redis'] }),
      ],
      ['--permission-mode', 'acceptEdits', '--allowedTools', allowed],
    );
    const told = requests.at(-1).text;
    const [search, log, status, handoff, update, doctor] = COMMANDS.map(
      (command) => new RegExp(`^@@ ${command}\n[^]*?^exit \\d+`, 'm').exec(told)?.[0],
    );
    expect(requests[0].text).toContain("carryon's `write_handoff` tool");
    expect(search).toMatch(/Wombats dig at night.*exit 0/s);
    expect(log).toMatch(/A bucket allows bursts.*exit 0/s);
    expect(status).toContain('1 running');
    for (const refusal of [handoff, update])
      expect(refusal).toMatch(/agent's sandbox.*`write_handoff`, `plan`.*\nexit 1/);
    expect(doctor).toMatch(/warn +Data folder +This command runs in the agent's sandbox.*exit 0/s);
    expect(told).not.toContain('CARRYON_HOME');
    expect(injections(requests.at(-1)).at(-1)).toContain('personal:notes/wombats-dig-at-night');

    const baton = injections((await claude.headless('/carryon:replay'))[0]).join();
    for (const part of ['Wire the limiter into app.ts', 'Use Redis', 'limiter.ts', '(1/2 done): Limit the rate'])
      expect(baton).toContain(part);
    expect(claude.git('status', '--porcelain')).toBe('?? limiter.ts');
  },
);

it("hands off the right one of two sessions in Codex's sandbox", async () => {
  const codex = await Codex.create({ install: true, config: '[sandbox_workspace_write]\nexclude_slash_tmp = true' });
  codex.putOnPath('carryon', CLI);
  const first = await codex.withServer(async ({ call, next }) => {
    const start = async () =>
      (await call('thread/start', { cwd: codex.project, sandbox: 'workspace-write' })).thread.id;
    const turn = (threadId, text) =>
      Promise.all([next('turn/completed'), call('turn/start', { threadId, input: [{ type: 'text', text }] })]);
    const [one, other] = [await start(), await start()];
    await turn(one, 'Limit the rate');
    await turn(other, 'Add tax');
    codex.model.script([
      shell('carryon handoff --next Lost; carryon status', { yield_time_ms: 30_000, login: false }),
      inScript('mcp__carryon__write_handoff', { next: 'Wire the limiter in' }),
    ]);
    await turn(one, 'Hand off');
    return one;
  });
  expect(codex.mainRequests().at(-1).text).toMatch(/runs in the agent's sandbox.*2 running/s);
  expect(codex.carryon(['handoff', 'show', first]).stdout).toContain('Wire the limiter in');
});
