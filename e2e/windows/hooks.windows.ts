import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { filesHolding, madeUpPassword } from '../../test-support/secrets.ts';
import { Machine, until } from './machine.ts';

const REQUEST = 'Move the café’s settings, and never touch the billing module';
const contextOf = (answer) => answer.hookSpecificOutput?.additionalContext ?? '';

test('masks and restores through one engine on a named pipe, which ends with its harness', async (t) => {
  const machine = new Machine(t);
  delete machine.env.CARRYON_HOOK_IDLE_SECONDS;
  await machine.json(['install', 'claude', '--no-mod', '--yes']);
  const password = madeUpPassword();
  const content = `DB_PASSWORD=${password}\r\n`;
  const file_path = machine.write('.ENV', content);
  const claude = machine.startHarness();
  const { fields } = machine.session();
  const hook = (event, more, env) => machine.claudeHook(claude, event, { ...fields, ...more }, env);
  const folder = join(machine.data, 'engines');
  const listeners = () =>
    (existsSync(folder) ? readdirSync(folder) : []).flatMap(
      (name) => JSON.parse(machine.read(join(folder, name)) || '{}').listening ?? [],
    );

  await hook('SessionStart', { source: 'startup' });
  const engine = await until(() => listeners()[0]);
  assert.match(engine.address, /^\\\\\.\\pipe\\carryon-/);

  const read = { tool_name: 'Read', tool_input: { file_path }, tool_response: { file: { content } } };
  const masked = (await hook('PostToolUse', read)).hookSpecificOutput.updatedToolOutput.file.content;
  assert.match(masked, /^DB_PASSWORD=\{\{\w+\}\}\r\n$/);
  // A hook that gets no answer from an engine starts another.
  assert.deepEqual(listeners(), [engine]);
  assert.deepEqual(await hook('PostToolUse', read, { CARRYON_MOD: String(claude.pid) }), {});

  claude.kill();
  await until(() => readdirSync(folder).length === 0);
  const write = { ...fields, tool_name: 'Write', tool_input: { file_path: `${file_path}.local`, content: masked } };
  const fromVault = await machine.claudeHook(machine.startHarness(), 'PreToolUse', write, {
    CARRYON_HOOK_IDLE_SECONDS: '0',
  });
  assert.equal(fromVault.hookSpecificOutput.updatedInput.content, content);
  assert.deepEqual(filesHolding(machine.home, password), []);
});

test("leaves a live session's work alone, and hands it on once its process is killed", async (t) => {
  const machine = new Machine(t);
  await machine.json(['install', 'claude', '--yes']);
  const start = (harness, { fields }, source = 'startup') =>
    machine.claudeHook(harness, 'SessionStart', { ...fields, source });
  const first = machine.startHarness();
  const working = machine.session((transcript) => transcript.user(REQUEST).edit(join(machine.project, 'a.ts')));
  await start(first, working);
  assert.ok(contextOf(await start(first, working, 'compact')).includes(`<user-typed>${REQUEST}`));

  assert.ok(!contextOf(await start(machine.startHarness(), machine.session())).includes(REQUEST));
  first.kill();
  await once(first, 'close');
  const successor = machine.session(undefined, machine.project.toLowerCase());
  assert.ok(contextOf(await start(machine.startHarness(), successor)).includes(REQUEST));
});

test("masks for Codex and Gemini CLI, whose sessions outlive their hooks' shells", async (t) => {
  const machine = new Machine(t);
  for (const harness of ['codex', 'gemini']) await machine.json(['install', harness, '--yes']);
  const password = madeUpPassword();
  const output = `CARRYON_DISABLE=1\r\nDB_PASSWORD=${password}\r\n`;
  machine.write('.env', output);
  const hook = async (script, event, fields, env) => {
    const input = JSON.stringify({ hook_event_name: event, session_id: script, cwd: machine.project, ...fields });
    return (await machine.run('node', [join(machine.home, script), event], { input, env })).stdout;
  };

  const codex = '.codex/skills/carryon/hook.cjs';
  await hook(codex, 'SessionStart', { source: 'startup', transcript_path: join(machine.home, 'rollout.jsonl') });
  const answers = [
    await hook(codex, 'PostToolUse', { tool_name: 'Bash', tool_input: { command: 'cat .env' }, tool_response: output }),
    await hook(
      '.gemini/extensions/carryon/run.cjs',
      'AfterTool',
      { tool_name: 'read_file', tool_input: { file_path: '.env' }, tool_response: { llmContent: output } },
      { CARRYON_DISABLE: '1' },
    ),
  ];
  for (const answer of answers)
    assert.deepEqual([/DB_PASSWORD=\{\{/.test(answer), answer.includes(password)], [true, false]);
  assert.equal((await machine.json(['status'])).live.length, 2);
});
