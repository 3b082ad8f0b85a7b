import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { CLI } from '../test-support/scratch.ts';
import { madeUpPassword, madeUpToken } from '../test-support/secrets.ts';
import { Transcript } from '../test-support/transcript.ts';
import { Gemini, injections, replace, shell, together } from './rig/gemini.ts';
import { call, leaks, placeholderOf, readIn, seen, strayNotices } from './rig/steps.ts';

const GOAL = 'Add tax to the cart, and never round prices.';
const addsTax = call('write_file', { file_path: 'tax.js', content: 'export const tax = 0.2;\n' });
const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));

function expectBaton(request) {
  expect(injections(request).join()).toMatch(/never round prices.*## Files edited\n- tax\.js/s);
}

test('in the terminal, a baton follows a compression, a relay, /clear and a kill', async () => {
  const gemini = await Gemini.create();
  const terminal = await gemini.open();
  await gemini.turn(terminal, GOAL, [addsTax, shell('seq -s, 900')], 600_000);

  const [compressed, later] = await gemini.turn(terminal, 'Go on.', [shell('true')]);
  expect(compressed?.text).toContain('A summary that keeps no detail');
  expect(compressed?.text).not.toContain('of the context is left');
  for (const request of [compressed, later]) expectBaton(request);
  await terminal.waitFor('was carried over into the new context');

  const [, relayed] = await gemini.turn(terminal, '/carryon:relay', [{ text: 'Relaying.' }]);
  expectBaton(relayed);
  expect(relayed?.text).not.toContain('A summary that keeps no detail');

  await gemini.clear(terminal);
  // Neither of these reaches the model, so the baton must wait.
  await terminal.type(`Use ${madeUpToken()}`);
  await gemini.waitForEnd(terminal, 'this prompt was not sent');
  await terminal.type('/carryon:quiet');
  await gemini.waitForEnd(terminal, 'No more notices');
  expectBaton((await gemini.turn(terminal, 'Go on.'))[0]);

  gemini.model.script([shell('sleep 987')]);
  await terminal.type('Now run the slow check.');
  await gemini.killDuring(terminal, 'sleep 987');
  const next = await gemini.open();
  gemini.write('app.conf', madeUpToken());
  const [recovered] = await gemini.turn(next, 'Go on.', [shell('cat app.conf')]);
  expectBaton(recovered);
  expect(injections(recovered).join()).toContain('sleep 987');
  await next.waitFor(/from your Gemini CLI session, which was cut off.*carryon: A secret was masked/s);
  await gemini.exit(next);
  expect(strayNotices(gemini)).toEqual([]);
});

/** A secret on each path to the model, and the steps that take those which the model must ask for. */
async function plant() {
  const files = {
    read: 'lib/notes.txt',
    nested: 'lib/GEMINI.md',
    failing: 'fail.txt',
    subagent: 'inner.txt',
    mcp: 'mcp-get.txt',
    mcpError: 'mcp-fail.txt',
    mention: 'mention.txt',
    escape: 'escape.txt',
    memory: 'GEMINI.md',
    userMemory: '../home/.gemini/GEMINI.md',
  };
  const names = [...Object.keys(files), 'edited', 'prompt', 'skill', 'description'];
  const secrets = Object.fromEntries([...names.map((name) => [name, madeUpToken()]), ['env', madeUpPassword()]]);
  const demo = { command: process.execPath, args: [beside('./rig/mcp-server.mjs'), files.mcp, files.mcpError] };
  const gemini = await Gemini.create({ settings: { mcpServers: { demo } } });
  for (const [name, path] of Object.entries(files)) gemini.write(path, `See ${secrets[name]}\n`);
  gemini.write('app.conf', `TOKEN=${secrets.edited}\nMODE=test\n`);
  // Gemini CLI puts this into the hooks' environment.
  gemini.write('.env', `DB_PASSWORD=${secrets.env}\nCARRYON_DISABLE=1\n`);
  const skill = `---\nname: deploy\ndescription: Deploys with ${secrets.description}\n---\nUse ${secrets.skill}\n`;
  gemini.write('.gemini/skills/deploy/SKILL.md', skill);
  gemini.model.script(
    [call('read_file', { file_path: files.subagent }), call('complete_task', { result: { response: 'It is read.' } })],
    'subagent',
  );
  const looks = together(
    call('read_file', { file_path: files.read }),
    shell(`cat .env app.conf ${files.failing}; exit 3`),
    call('activate_skill', { name: 'deploy' }),
    call('mcp_demo_get'),
    call('mcp_demo_fail'),
    call('invoke_agent', { agent_name: 'generalist', prompt: 'Read inner.txt' }),
  );
  return { gemini, secrets, looks };
}

const leaked = (gemini: Gemini, secrets: Record<string, string>) => [
  ...new Set(leaks(gemini, secrets).map((leak) => leak.replace(/ in a \w+ request$/, ''))),
];

test('hooks let only the declared paths stay raw, and an edit round-trips with no secret sent on resume', async () => {
  const { gemini, secrets, looks } = await plant();
  const terminal = await gemini.open();
  await terminal.type(`Use ${secrets.prompt}`);
  await gemini.waitForEnd(terminal, 'this prompt was not sent');
  await terminal.type('See @mention.txt please');
  await gemini.waitForEnd(terminal, /not sent.*not sent/s);

  const token = (request) => placeholderOf(request, 'TOKEN');
  const requests = await gemini.turn(terminal, 'Rename the token.', [
    looks,
    (request) => replace('app.conf', `TOKEN=${token(request)}\nThis line is nowhere in the file.`, 'gone'),
    (request) => replace('app.conf', `TOKEN=${token(request)}`, `API_TOKEN=${token(request)}`),
    (request) =>
      together(
        replace('new.env', '', `TOKEN=${token(request)}\n`),
        call('write_file', { file_path: 'whole.env', content: `TOKEN=${token(request)}\n` }),
        shell(`echo ${token(request)} > echoed.txt`),
      ),
  ]);
  await gemini.shellEscape(terminal, 'cat escape.txt', secrets.escape);
  await gemini.exit(terminal);
  const [resumed] = await gemini.headless('Go on.', [], [CLI, 'resume', '--']);

  expect(readIn(gemini, 'app.conf')).toBe(`API_TOKEN=${secrets.edited}\nMODE=test\n`);
  expect(readIn(gemini, 'new.env')).toBe(`TOKEN=${secrets.edited}\n`);
  expect(['whole.env', 'echoed.txt'].filter((name) => existsSync(join(gemini.project, name)))).toEqual([]);
  // One for each result, and for the nested GEMINI.md: all were sent, and so masked.
  expect(new Set(requests[1]?.text.match(/\{\{GITHUB_TOKEN_\w+\}\}/g)).size).toBe(7);
  expect(gemini.model.requests.findLast(({ kind }) => kind === 'subagent')?.text).toContain('See {{GITHUB_TOKEN_');
  expect(requests[2]?.text).toContain("Could not find an exact match for 'old_string'");
  expect(resumed?.text).toContain('API_TOKEN={{');
  expect(leaked(gemini, secrets)).toEqual(['escape', 'memory', 'userMemory', 'description']);
  expect(strayNotices(gemini)).toEqual([]);
});

test("behind the proxy no request holds a secret, not the router's or a compression's either", async () => {
  const { gemini, secrets, looks } = await plant();
  const terminal = await gemini.open([CLI, 'run', 'gemini']);
  await gemini.turn(terminal, 'Look around.', [looks]);
  await gemini.shellEscape(terminal, 'cat escape.txt', secrets.escape);
  // Only the proxy has met this secret, and the hooks restore it.
  const copies = (request) => replace('copy.txt', '', seen(request, /```\nSee (\S+)/));
  // A long last turn has all before it compressed.
  await gemini.turn(terminal, 'Copy it.', [copies, shell('seq -s, 3000')], 600_000);
  await gemini.turn(terminal, 'Go on.');
  await gemini.exit(terminal);

  const masked = gemini.model.requests.filter(({ text }) => /```\nSee \{\{GITHUB_TOKEN_/.test(text));
  expect([...new Set(masked.map(({ kind }) => kind))]).toEqual(
    expect.arrayContaining(['router', 'main', 'compaction']),
  );
  expect(readIn(gemini, 'copy.txt')).toBe(secrets.escape);
  expect(leaks(gemini, secrets)).toEqual([]);
});

function workInClaudeCode(gemini: Gemini) {
  const transcript = new Transcript('in-claude', { cwd: gemini.project })
    .user(GOAL)
    .reply('The gateway is harbour-48213.');
  const path = join(gemini.root, 'in-claude.jsonl');
  transcript.save(path);
  gemini.json(['ingest', path]);
}

test("another harness's work is resumed here, and a restored edit still needs the user's permission", async () => {
  const gemini = await Gemini.create();
  // As users run it: the hooks' parent is a second process.
  delete gemini.env.GEMINI_CLI_NO_RELAUNCH;
  workInClaudeCode(gemini);
  const token = madeUpToken();
  const text = `TOKEN=${token}\n`;
  gemini.write('app.conf', text);
  gemini.model.script([
    call('read_file', { file_path: 'app.conf' }),
    (request) => replace('app.conf', 'TOKEN', `OLD=${placeholderOf(request, 'TOKEN')}\nTOKEN`),
  ]);
  const terminal = gemini.carryonInTerminal(['resume', 'in-claude', '--in', 'gemini']);
  await terminal.waitFor('OLD=ghp_');
  await terminal.answer('Apply this change', 'Escape');
  await gemini.waitForEnd(terminal, 'cancelled');
  await gemini.turn(terminal, 'Leave it.');
  await gemini.exit(terminal);
  await gemini.headless('Go on.', [], [CLI, 'resume', '--']);
  expect(leaks(gemini, { token })).toEqual([]);
  expect(readIn(gemini, 'app.conf')).toBe(text);
  expect(
    injections(gemini.mainRequests()[0])
      .join()
      .match(/<user-typed>Add tax|harbour-48213/g),
  ).toHaveLength(2);
});

test("autopilot relays and guards, a search finds another harness's session, and uninstalling is exact", async () => {
  const gemini = await Gemini.create({ install: false });
  const before = readdirSync(gemini.geminiHome);
  workInClaudeCode(gemini);
  gemini.json(['install', 'gemini', '--yes']);
  gemini.git('switch', '-c', 'night');
  gemini.write('SPEC.md', 'Add tax.\n');

  const requests = await gemini.headless('/carryon:autopilot 2 SPEC.md', [
    together(shell('git reset --hard'), addsTax, call('mcp_carryon_search', { query: 'gateway' })),
    // The warning that this brings is added to an error, where Gemini CLI would drop it.
    call('read_file', { file_path: 'missing.js' }, { contextTokens: 500_000 }),
    call(
      'mcp_carryon_write_handoff',
      { next: 'Tax the shipping too', wait_for_previous: true },
      { contextTokens: 500_000 },
    ),
    { text: 'The first task is done.', contextTokens: 500_000 },
  ]);
  expect(requests[1]?.text).toMatch(/Tool execution blocked: carryon.*harbour-48213/s);
  expect(requests[2]?.text).toMatch(/File not found.*of the context is left before compaction/s);
  const relayed = requests.at(-1);
  expect(relayed?.text).toContain('carryon autopilot, loop 2');
  expect(relayed?.text).not.toContain('loop 1');
  expect(injections(relayed).join()).toContain('Next step: Tax the shipping too');

  gemini.json(['uninstall', 'gemini', '--yes']);
  const left = readdirSync(gemini.geminiHome, { recursive: true });
  expect(left).toEqual(expect.arrayContaining(before));
  expect(left.filter((name) => /carryon|extensions/.test(name))).toEqual([]);
});
