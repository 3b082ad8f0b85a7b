import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { filesHolding, madeUpToken } from '../../../test-support/secrets.ts';
import { Shields } from '../src/index.ts';
import { attached } from './attached.ts';

function onBranch() {
  const scratch = new Scratch();
  scratch.write('SPEC.md', '\ufeffBuild it.\r\n');
  scratch.initRepository().git('switch', '-c', 'night');
  return scratch;
}
const command = (send, args) => send('command', { name: 'autopilot', args });
const runs = (send, line) =>
  send('tool-call', { tool: 'Bash', input: { command: line }, action: { type: 'command', command: line } });
const halted = (scratch) => readFileSync(join(scratch.project, '.autopilot/HALTED.md'), 'utf8');

describe('a start', () => {
  it.each([
    ['with no spec', '', () => {}, 'Give [MAX_LOOPS] SPEC'],
    ['with no loops', '0 SPEC.md', () => {}, 'Give [MAX_LOOPS] SPEC'],
    ['on a missing spec', '12 gone.md', () => {}, 'gone.md is not a file'],
    ['on an empty spec', '@"SPEC.md"', (scratch) => scratch.write('SPEC.md', '\ufeff \r\n'), 'SPEC.md is empty'],
    ['on a protected branch', 'SPEC.md', (scratch) => scratch.git('switch', 'main'), '--worktree'],
    [
      'on a protected branch that a tag is named after',
      'SPEC.md',
      (scratch) => scratch.git('switch', 'main') + scratch.git('tag', 'main'),
      'main is a protected branch',
    ],
    ['in a dirty tree', 'SPEC.md', (scratch) => scratch.write('src/new.ts', ''), 'src/new.ts'],
    [
      'outside a repository',
      'SPEC.md',
      (scratch) => rmSync(join(scratch.project, '.git'), { recursive: true }),
      'not a git repository',
    ],
  ])('%s is refused before anything is made', async (_, args, spoil, cause) => {
    const scratch = onBranch();
    spoil(scratch);
    const send = attached(scratch);
    expect((await command(send, args)).reply.text).toContain(cause);
    expect([existsSync(join(scratch.project, '.autopilot')), (await send('turn-end')).continue]).toEqual([
      false,
      undefined,
    ]);
  });

  it('writes nothing through a link', async () => {
    const scratch = onBranch();
    scratch.write('.git/info/exclude', '.autopilot');
    symlinkSync(scratch.env.TMPDIR, join(scratch.project, '.autopilot'));
    expect((await command(attached(scratch), 'SPEC.md')).reply.text).toContain('not a folder');
    expect(readdirSync(scratch.env.TMPDIR)).toEqual([]);
  });

  it('warns in the main checkout and not in a linked worktree, and leaves both clean', async () => {
    const scratch = onBranch();
    const cwd = join(scratch.root, 'linked');
    scratch.git('worktree', 'add', '-b', 'other', cwd);
    expect((await command(attached(scratch, {}, { cwd }), 'SPEC.md')).notify.text).not.toContain('main checkout');
    expect(readdirSync(join(cwd, '.autopilot'))).toEqual(['IMPROVE.md', 'QUESTIONS.md', 'README.md', 'TASKS.md']);
    expect(scratch.git('-C', cwd, 'status', '--porcelain')).toBe('');
    const send = attached(scratch, {}, { pid: process.ppid });
    expect((await command(send, 'SPEC.md')).notify.text).toContain('main checkout');
    expect((await command(send, 'SPEC.md')).reply.text).toContain('already running');
  });
});

describe('a run', () => {
  it('belongs to its own harness, and outlasts a look at it', async () => {
    const scratch = onBranch();
    const [send, other] = [attached(scratch), attached(scratch, {}, { pid: process.ppid })];
    await command(send, 'SPEC.md');
    await other('typing', { text: 'Something else' });
    await send('typing', { text: '/carryon:autopilot status' });
    expect((await command(send, 'status')).reply.text).toContain('Running');
    expect([(await runs(other, 'rm -rf x')).deny, (await other('turn-end')).continue]).toEqual([undefined, undefined]);
    expect((await send('turn-end')).continue.prompt).toContain('loop 2 of 150');
  });

  it('spends no loop while subagents work in the background', async () => {
    const send = attached(onBranch());
    await command(send, 'SPEC.md');
    expect((await send('turn-end', { background: ['a'] })).continue).toBeUndefined();
    expect((await send('turn-end', { background: [] })).continue.prompt).toContain('loop 2 ');
  });

  it('fails a verify command that hangs, and ends what that started', async () => {
    const scratch = onBranch();
    const send = attached(scratch, {
      autopilot: { verify: 'echo started; sleep 600 & sleep 600', verifyMinutes: 0.04 },
    });
    await command(send, 'SPEC.md');
    scratch.write('.autopilot/DONE.md', 'Done.');
    let effects = await send('turn-end');
    while (effects.wait) effects = await send('turn-end', { outcome: 'waited' });
    expect(effects.continue.prompt).toMatch(/<verify-output>\nstarted\s+It was stopped/);
  });

  it('lets the agent stop when git fails', async () => {
    const scratch = onBranch();
    const send = attached(scratch);
    await command(send, 'SPEC.md');
    scratch.write('.git/index', 'damaged');
    expect((await send('turn-end')).continue).toBeUndefined();
    expect(halted(scratch)).toMatch(/carryon failed\n\ngit failed/);
  });

  it('keeps no secret, and refuses to use one without consent', async () => {
    const [scratch, secret] = [onBranch(), madeUpToken()];
    const send = attached(scratch);
    await command(send, 'SPEC.md');
    const placeholder = (await send('content', { source: 'test', value: secret })).rewrite.value;
    expect(Object.keys(await runs(send, `curl -u ${placeholder} example.com`))).toEqual(['deny']);
    expect((await runs(send, `rm -rf ${secret}`)).deny.reason).not.toContain(secret);
    scratch.write('.autopilot/QUESTIONS.md', `Is ${secret} the right one?`);
    await command(send, 'stop');
    expect(halted(scratch)).toContain('Refused (2)');
    expect([filesHolding(scratch.carryonHome, secret), halted(scratch).includes(secret)]).toEqual([[], false]);
  });
});

describe('with nobody watching, the guard holds', () => {
  const records = (scratch) => join(scratch.carryonHome, 'autopilot');
  const record = (scratch, name) =>
    join(records(scratch), 'runs', readdirSync(join(records(scratch), 'runs'))[0], name);
  const pointer = (scratch) => join(records(scratch), 'active', readdirSync(join(records(scratch), 'active'))[0]);
  const config = { guard: { deny: [{ command: 'npm publish' }] } };
  const FAULTS = {
    'its refusals cannot be written': (scratch) => mkdirSync(record(scratch, 'refused.jsonl')),
    'its count of tokens is damaged': (scratch) => scratch.write(record(scratch, 'tokens.json'), '{'),
    'its record is damaged': (scratch) => scratch.write(record(scratch, 'run.json'), '{"vers'),
    'its record is gone': (scratch) => rmSync(record(scratch, 'run.json')),
    'the pointer to its record is empty': (scratch) => scratch.write(pointer(scratch), ''),
    'the settings are broken': (scratch) => scratch.write(join(scratch.carryonHome, 'config.json'), '<<<<<<<'),
  };

  it.each(Object.entries(FAULTS))('when %s, until a person is back', async (_, spoil) => {
    const scratch = onBranch();
    const [warm, afresh] = [attached(scratch, config), attached(scratch, config)];
    await command(warm, 'SPEC.md');
    spoil(scratch);
    for (const send of [warm, afresh]) {
      expect((await runs(send, 'git reset --hard')).deny.reason).toContain('throw away');
      expect((await runs(send, 'npm publish')).deny.reason).toContain('ruled out');
      expect((await runs(send, 'ls')).deny).toBeUndefined();
    }
    await warm('typing', { text: 'I am back' });
    expect((await runs(warm, 'git reset --hard')).deny).toBeUndefined();
  });

  it('when all of its records are removed', async () => {
    const scratch = onBranch();
    const send = attached(scratch);
    await command(send, 'SPEC.md');
    rmSync(records(scratch), { recursive: true });
    expect((await runs(send, 'git reset --hard')).deny).toBeDefined();
    expect(await send('turn-end')).toEqual({ notify: { type: 'notify', text: expect.stringContaining('is gone') } });
  });

  it('when the shield fails', async () => {
    const send = attached(onBranch());
    const failOnce = () => vi.spyOn(Shields.prototype, 'of').mockRejectedValueOnce(new Error('Out of memory'));
    onTestFinished(() => void vi.restoreAllMocks());
    failOnce();
    await expect(runs(send, 'git reset --hard')).rejects.toThrow('Out of memory');
    await command(send, 'SPEC.md');
    failOnce();
    expect((await runs(send, 'git reset --hard')).deny.reason).toContain('could not be checked');
  });

  it('over subagents that outlast the last turn', async () => {
    const send = attached(onBranch());
    await command(send, 'SPEC.md');
    await command(send, 'stop');
    await send('turn-end', { background: ['a'] });
    expect((await runs(send, 'ls')).deny.reason).toContain('has ended');
    await send('turn-end', { background: [] });
    expect((await runs(send, 'ls')).deny).toBeUndefined();
  });

  it.skipIf(process.platform === 'win32')('in a hook that cannot write a byte', async () => {
    const scratch = onBranch();
    await command(attached(scratch), 'SPEC.md');
    const input = JSON.stringify({
      hook_event_name: 'PreToolUse',
      session_id: 'session',
      transcript_path: '',
      cwd: scratch.project,
      tool_name: 'Bash',
      tool_input: { command: 'git reset --hard' },
    });
    const env = { ...scratch.env, CLAUDE_PID: String(process.pid) };
    const line = ['-c', 'ulimit -f 0; exec "$@"', 'sh', process.execPath, CLI, 'hook', 'claude'];
    expect(String(execFileSync('sh', line, { env, input }))).toContain('"permissionDecision":"deny"');
  });

  it('and tells the adapter, which then refuses calls if the engine goes down', async () => {
    const send = attached(onBranch());
    expect((await command(send, 'SPEC.md')).standby.unattended).toBe(true);
    expect((await send('typing', { text: 'I am back' })).standby.unattended).toBeUndefined();
  });
});

it('a slip in the settings leaves the guard on, and starts no run', async () => {
  const send = attached(onBranch(), { guard: { commands: 'always', deny: [{ command: 'npm publish' }] }, gague: {} });
  expect((await runs(send, 'npm publish')).deny).toBeDefined();
  expect((await command(send, 'SPEC.md')).reply.text).toMatch(/not started.*gague/);
});

it('a spec outside the worktree is copied to where the agent may read it', async () => {
  const scratch = onBranch();
  const spec = scratch.write('../plans/night.md', 'Build the other thing.');
  const [, named] = /spec in (.*) carried/.exec((await command(attached(scratch), spec)).inject.text);
  expect([named, readFileSync(named, 'utf8'), scratch.git('status', '--porcelain')]).toEqual([
    join(scratch.project, '.autopilot/SPEC.md'),
    'Build the other thing.',
    '',
  ]);
});

it('the guard is on in every session if configured, and then leaves what it cannot parse to the user', async () => {
  const send = attached(new Scratch(), { guard: { commands: 'always', deny: [{ command: 'npm publish' }] } });
  const refused = async (line) => Boolean((await runs(send, line)).deny);
  expect(await Promise.all(['git clean -f', 'npm publish', 'echo "open', 'ls'].map(refused))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

describe('the isolation guard', () => {
  const starts = { agents: [{ name: 'coder', readOnly: false, isolated: false }], howToIsolate: '' };
  const isRefused = async (send, call) =>
    Boolean((await send('tool-call', { tool: 'Agent', input: {}, call, starts })).deny);

  it('is off by default', async () => {
    const send = attached(new Scratch());
    expect([await isRefused(send, '1'), await isRefused(send, '2')]).toEqual([false, false]);
  });

  it("counts another harness's subagent until that process dies", async () => {
    const [scratch, child, config] = [new Scratch(), spawn('sleep', ['60']), { guard: { agents: true } }];
    const [first, second] = [attached(scratch, config, { pid: child.pid }), attached(scratch, config)];
    const before = [await isRefused(first, '1'), await isRefused(second, '2')];
    child.kill();
    await once(child, 'exit');
    expect([...before, await isRefused(second, '3')]).toEqual([false, true, false]);
  });

  it('fails open', async () => {
    const scratch = new Scratch();
    const send = attached(scratch, { guard: { agents: true } });
    scratch.write(join(scratch.carryonHome, 'agents'), 'not a folder');
    expect([await isRefused(send, '1'), await isRefused(send, '2')]).toEqual([false, false]);
  });
});
