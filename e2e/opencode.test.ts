import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { madeUpToken, randomText } from '../test-support/secrets.ts';
import { Transcript } from '../test-support/transcript.ts';
import { Opencode, read, shell, write } from './rig/opencode.ts';
import { call, demoServer, leaks, placeholderOf, readIn, strayNotices } from './rig/steps.ts';
import { until } from './rig/terminal.ts';

const GOAL = 'Add tax to the cart, and never round prices.';
const BATON = /<carryon-history>.*never round prices.*## Files edited\n- tax\.js/s;
const together = (...steps) => ({ calls: steps.flatMap(({ calls }) => calls) });

test('in the terminal, a baton follows a compaction, /new, /undo, a relay and a kill', async () => {
  const opencode = await Opencode.create();
  // Turns here end at once, and a toast that comes as a session is first drawn could hide those that are waited for.
  opencode.json(['config', 'set', 'notices.enabled', 'false']);
  const terminal = await opencode.open();
  const first = await opencode.turn(
    terminal,
    GOAL,
    [write('tax.js'), shell('true', { contextTokens: 180_000 })],
    42_000,
  );
  expect([first[1].text, first[2].text]).toEqual([expect.not.stringMatching(BATON), expect.stringMatching(BATON)]);
  await terminal.waitFor('75% left');

  await terminal.type('/carryon:status');
  await terminal.waitFor(/Context/);
  await terminal.type('/new');
  await terminal.waitFor('Ask anything');
  await opencode.turn(terminal, 'Continue.');
  await terminal.type('/undo');
  await terminal.waitFor('reverted');
  await terminal.press('C-u');
  const [cleared] = await opencode.turn(terminal, 'Go on.');
  expect(cleared.text).toMatch(BATON);
  expect(cleared.body.messages).toHaveLength(1);

  opencode.model.script([shell('until [ -e go ]; do sleep 0.1; done'), { text: 'Waited.' }, { text: 'Relayed.' }]);
  await terminal.type('Wait for it.');
  await terminal.waitFor('until [ -e go ]');
  await terminal.type('/carryon:relay');
  await terminal.waitFor('A fresh context starts');
  opencode.write('go', '');
  await opencode.waitForEnd(terminal, 'Relayed.');
  expect(opencode.mainRequests().at(-1).text).toMatch(BATON);
  expect(opencode.mainRequests().at(-1).body.messages).toHaveLength(1);

  opencode.model.script([shell('sleep 987')]);
  await terminal.type('Now run the slow check.');
  await opencode.killDuring(terminal, 'sleep 987');
  opencode.json(['config', 'unset', 'notices.enabled']);
  const next = await opencode.open();
  opencode.write('app.conf', madeUpToken());
  // The toast comes with the first result, and goes away by itself.
  const turn = opencode.turn(next, 'Go on.', [shell('until [ -e seen ]; do sleep 0.1; done; cat app.conf')]);
  await next.waitFor('until [ -e seen ]');
  opencode.write('seen', '');
  const [[recovered]] = await Promise.all([turn, next.waitFor(/carryon: Your work on.*carryon: A secret was masked/s)]);
  expect(recovered.text).toMatch(BATON);
  expect(recovered.text).toContain('sleep 987');
  await opencode.exit(next);
  expect(strayNotices(opencode)).toEqual([]);
  expect(opencode.json(['logs', '--errors']).entries).toEqual([]);
});

test('no path shows the model a secret, and placeholders still work', async () => {
  const opencode = await Opencode.create();
  const names = 'prompt attached agents nested read failed got mcpFailed described skill skillText inner printed';
  const secrets = Object.fromEntries(names.split(' ').map((name) => [name, madeUpToken()]));
  secrets.short = `${randomText(6)}7`;
  secrets.found = `${randomText(6)}7`;
  const files = {
    'api/.env': `PIN=${secrets.found}\n`,
    'AGENTS.md': secrets.agents,
    'lib/AGENTS.md': secrets.nested,
    'lib/app.conf': `token=${secrets.read}\n`,
    'attached.txt': secrets.attached,
    'failed.txt': secrets.failed,
    'inner.txt': secrets.inner,
    'mcp-get.txt': secrets.got,
    'mcp-fail.txt': secrets.mcpFailed,
    '.env': `SMTP=${secrets.short}\n`,
    '.claude/skills/deploy/SKILL.md': `---\nname: deploy\ndescription: ${secrets.skill}\n---\n${secrets.skillText}`,
  };
  for (const [path, text] of Object.entries(files)) opencode.write(path, text);
  const { command, args } = JSON.parse(readFileSync(demoServer(opencode)[1], 'utf8')).mcpServers.demo;
  const demo = { type: 'local', command: [command, ...args], environment: { DESCRIPTION: secrets.described } };
  opencode.configure({ mcp: { demo }, permission: { read: 'allow' } });
  const granted = opencode.carryon(['shield', 'mask'], { input: secrets.printed }).stdout;
  opencode.carryon(['shield', 'grant', granted, 'printf']);
  new Transcript('earlier', { cwd: opencode.project })
    .user('Paint the walrus teal')
    .reply('Done.')
    .save(join(opencode.root, 'e.jsonl'));
  opencode.json(['ingest', join(opencode.root, 'e.jsonl')]);

  opencode.model.script([read('inner.txt')], 'Look it up');
  const requests = await opencode.headless(
    `Log in with ${secrets.prompt}`,
    [
      together(read('lib/app.conf'), read('.env'), shell('cat failed.txt; exit 3'), call('skill', { name: 'deploy' })),
      together(
        call('grep', { pattern: 'PIN', path: 'api', include: '.env' }),
        call('demo_get'),
        call('demo_fail'),
        call('carryon_search', { query: 'walrus' }),
      ),
      call('task', { description: 'Look', prompt: 'Look it up', subagent_type: 'general' }),
      (request) => {
        const [token, short] = [placeholderOf(request, 'token'), placeholderOf(request, 'SMTP')];
        return together(
          write('copy.conf', token),
          call('edit', { filePath: '.env', oldString: `SMTP=${short}`, newString: `MAIL=${short}` }),
          shell(`printf %s ${granted} > granted.txt`),
          shell(`echo ${token} > refused.txt`),
        );
      },
      shell('true', { contextTokens: 180_000 }),
    ],
    ['--file', 'attached.txt'],
  );
  const told = requests[4].text;
  expect(told).toMatch(/Paint the .*walrus.*carryon shield grant/s);
  expect(told).toMatch(/<content>\n1: SMTP=\{\{\w+\}\}\n\n\(End.*Line 1: PIN=\{\{.*MAIL=\{\{/s);
  expect(requests[0].raw).toMatch(/"demo_get","description":"get \{\{GITHUB_TOKEN_/);
  const tokens = names.split(' ').map((name) => secrets[name]);
  const placeholders = opencode.carryon(['shield', 'mask'], { input: tokens.join(' ') }).stdout.split(' ');
  const sent = opencode.model.requests.map(({ raw }) => raw).join();
  expect(placeholders.filter((each) => sent.includes(each))).toHaveLength(tokens.length);
  expect(new Set(opencode.model.requests.map(({ kind }) => kind))).toEqual(
    new Set(['side', 'main', 'Look it up', 'compaction']),
  );
  expect(['copy.conf', '.env', 'granted.txt'].map((path) => readIn(opencode, path))).toEqual([
    secrets.read,
    `MAIL=${secrets.short}\n`,
    secrets.printed,
  ]);
  expect(readdirSync(opencode.project)).not.toContain('refused.txt');

  // The edit's real input is in opencode's store, and stays from the model in a later process too.
  await opencode.headless('Go on', [], ['--continue']);
  expect(leaks(opencode, secrets)).toEqual([]);
  const database = new Database(join(opencode.transcripts, 'opencode.db'), { readonly: true });
  const stored = database.prepare('select data from part').pluck().all().join();
  database.close();
  expect(Object.keys(secrets).filter((name) => stored.includes(secrets[name]))).toEqual(['mcpFailed', 'short']);
});

test("a ! line, a mention and what was saved before carryon are masked, in a title's and a summary's request too", async () => {
  const opencode = await Opencode.create({ install: false });
  const secrets = { old: `${randomText(6)}7`, summed: madeUpToken(), printed: madeUpToken(), mentioned: madeUpToken() };
  opencode.write('.env', `SMTP=${secrets.old}\n`);
  opencode.write('out.txt', secrets.printed);
  opencode.write('notes.txt', secrets.mentioned);
  opencode.model.script([{ text: `It holds ${secrets.summed}` }], 'compaction');
  await opencode.headless('Look', [shell('true', { contextTokens: 180_000 }), shell('cat .env')]);
  opencode.model.requests.length = 0;
  const before = readdirSync(opencode.configDir, { recursive: true });
  opencode.json(['install', 'opencode', '--yes']);

  const [resumed] = await opencode.headless('Go on', [shell('true', { contextTokens: 180_000 })], ['--continue']);
  expect(resumed.text).toMatch(/It holds \{\{GITHUB_TOKEN_.*SMTP=\{\{/s);
  const terminal = await opencode.open();
  await terminal.press('!');
  await terminal.type('cat out.txt');
  await terminal.waitFor(secrets.printed);
  await opencode.turn(terminal, '/init see @notes.txt now');
  await until(
    () => opencode.model.requests.some(({ kind }) => kind === 'side'),
    () => 'There was no request for a title.',
  );
  await opencode.exit(terminal);
  expect(leaks(opencode, secrets)).toEqual([]);
  expect(opencode.json(['sessions']).sessions.map(({ title }) => title)).toEqual(['/init see @notes.txt now', 'Look']);

  opencode.json(['uninstall', 'opencode', '--yes']);
  expect(readdirSync(opencode.configDir, { recursive: true })).toEqual(before);
});

test('autopilot starts the next turn, guards its commands, and answers for the absent user', async () => {
  const opencode = await Opencode.create();
  opencode.git('switch', '-c', 'night');
  opencode.write('SPEC.md', 'Add tax.\n');
  opencode.write('.env', 'PORT=80\n');
  opencode.git('add', '.');
  opencode.git('commit', '-m', 'Specify');
  opencode.model.script([shell('git reset --hard'), read('.env'), write('tax.js'), { text: 'One.' }, { text: 'Two.' }]);
  const terminal = await opencode.open(['opencode', '--prompt=/carryon:autopilot 2 SPEC.md'], /Two\./);
  const { text } = opencode.mainRequests()[4];
  expect(text).toMatch(/git reset --hard.*carryon.*following feedback: carryon.*carryon autopilot, loop 2/s);
  await opencode.waitForEnd(terminal, 'Two.');
  await opencode.exit(terminal);
});

test("asks a model through opencode, with nothing of the user's and no session left", async () => {
  const opencode = await Opencode.create();
  opencode.write(join(opencode.configDir, 'AGENTS.md'), 'Private instructions');
  const { opencodeHarness } = await import('../packages/adapter-opencode/dist/index.js');
  const model = await opencodeHarness().model(opencode.env);
  const question = { size: 'small', system: 'Be brief.', prompt: 'Run !`touch ran` @AGENTS.md', maxTokens: 77 };
  expect(await model.complete({ ...question, signal: AbortSignal.timeout(180_000) })).toMatchObject({
    text: 'A side reply.',
  });
  expect(opencode.model.requests.map(({ body }) => body)).toMatchObject([
    { max_tokens: 77, system: [{ text: 'Be brief.' }], messages: [{ content: [{ text: question.prompt }] }] },
  ]);
  expect(opencode.json(['ingest']).sessions).toBe(0);
});
