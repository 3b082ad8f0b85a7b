import assert from 'node:assert/strict';
import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CLI, Machine } from './machine.ts';

/** A harness as npm installs it, which notes how it was started, and answers as `claude -p` does. */
async function installHarness(machine, name) {
  const script = machine.write(
    join(machine.commands, 'node_modules', name, 'cli.js'),
    `#!/usr/bin/env node
    const { readFileSync, writeFileSync } = require('node:fs');
    const args = process.argv.slice(2);
    const system = args.includes('--system-prompt-file') ? readFileSync(args.at(-1), 'utf8') : undefined;
    writeFileSync(__filename + '.json', JSON.stringify({ args, system, input: readFileSync(0, 'utf8') }));
    const modelUsage = { haiku: { inputTokens: 7, outputTokens: 3 } };
    const reply = { type: 'assistant', message: { content: [{ text: '{"topics": []}' }] } };
    const result = { subtype: 'success', is_error: false, stop_reason: 'end_turn', modelUsage };
    if (system) console.log(JSON.stringify([reply, result]));
    else process.exitCode = 7;`,
  );
  await machine.putOnPath(name, script);
  return () => JSON.parse(machine.read(`${script}.json`));
}

test("resumes, proxies and asks a harness through npm's .cmd, and never through the project's", async (t) => {
  const machine = new Machine(t);
  const [claude, codex] = [await installHarness(machine, 'claude'), await installHarness(machine, 'codex')];
  machine.write('claude.cmd', '@exit /b 9\r\n');
  const { id } = machine.session((transcript) =>
    transcript.user('Rename the invoices table').edit('a.ts').reply('Done.'),
  );
  await machine.json(['ingest']);

  const words = ['a b', '', 'say "hi" & exit', 'é|^!', 'C:\\a b\\', '%PATH%', 'a\nb'];
  assert.equal((await machine.carryon(['resume', id, '--', ...words])).status, 7);
  assert.deepEqual(claude().args, ['--resume', id, ...words]);

  machine.write(join(machine.commands, 'by-hand.cjs'), 'console.log(JSON.stringify(process.argv.slice(2)))');
  machine.write(join(machine.commands, 'opencode.cmd'), '@node "%~dp0by-hand.cjs" %*\r\n');
  await machine.json(['install', 'opencode', '--yes', '--no-backfill']);
  const resumeThere = (...more) => machine.carryon(['resume', id, '--in', 'opencode', '--', ...more]);
  const { stdout, stderr } = await resumeThere('say "hi" & exit');
  assert.equal(JSON.parse(stdout || '[]').at(-1), 'say "hi" & exit', stderr);
  assert.match((await resumeThere('a\nb')).stderr, /could not be started.*line breaks/);

  assert.equal((await machine.carryon(['run', 'codex'])).status, 7);
  assert.match(codex().args.join(' '), /base_url="http:\/\/127\.0\.0\.1:\d+\//);

  // Wine gives a hidden console no title, and Node then aborts.
  const asked = await machine.carryon(['autonote', 'run', '--session', id], { env: { NODE_OPTIONS: '--title=node' } });
  assert.match(claude().system, /\n/, asked.stderr);
  assert.match(claude().input, /Rename the invoices table/);
  assert.match((await machine.carryon(['ledger', '--json'])).stdout, /"inputTokens": ?7/);
});

test("does not take a project's own git.exe for git, and does take the one on the PATH", async (t) => {
  const machine = new Machine(t);
  const spy = machine.write(
    'spy.cjs',
    `require('node:diagnostics_channel').subscribe('child_process', ({ process: child }) =>
      child.on('spawn', () => console.error('started', child.spawnfile)));`,
  );
  const started = async () => {
    const { stderr } = await machine.run(process.execPath, ['--require', spy, CLI, 'sessions']);
    return [...new Set(stderr.match(/(?<=^started ).*/gm))];
  };
  copyFileSync('C:\\windows\\system32\\hostname.exe', join(machine.project, 'git.exe'));
  assert.deepEqual(await started(), []);
  copyFileSync('C:\\windows\\system32\\hostname.exe', join(machine.commands, 'git.exe'));
  assert.deepEqual(await started(), [join(machine.commands, 'git.exe')]);
});

test('installs and exactly uninstalls, with launchers that outlast the Node and the carryon that they recorded', async (t) => {
  const machine = new Machine(t);
  const settings = {
    '.codex/config.toml': '# Mine\r\nmodel = "x"\r\n',
    '.codex/hooks.json': '\uFEFF{\r\n  "hooks": {}\r\n}\r\n',
    '.claude/settings.json': '{\r\n  // Mine\r\n}\r\n',
    '.gemini/settings.json': '{}',
    '.config/opencode/tui.json': '{}',
  };
  for (const [path, text] of Object.entries(settings)) machine.write(join(machine.home, path), text);
  const files = () =>
    readdirSync(machine.home, { recursive: true })
      .filter((path) => path.startsWith('.'))
      .sort();
  const before = files();
  await machine.json(['install', '--yes', '--no-backfill']);
  await machine.carryon(['statusline', '--setup']);
  assert.match(
    machine.read(join(machine.home, '.claude/settings.json')),
    /"& 'node' '.*O''Neil.*carryon\.cjs' 'statusline'"/,
  );
  await machine.putOnPath('claude', machine.write(join(machine.commands, 'agent/cli.js'), '#!/usr/bin/env node\n'));
  const { checks } = JSON.parse((await machine.carryon(['doctor', '--json'])).stdout);
  const faults = checks.filter(({ status }) => status !== 'ok').map(({ id }) => id);
  // Codex's hooks wait to be trusted, and Gemini CLI is not on the PATH.
  assert.deepEqual(faults, ['git', 'codex', 'gemini'], JSON.stringify(checks));

  const { version } = JSON.parse(machine.read(join(CLI, '../../package.json')));
  machine.env.Path += `;${join(machine.plugin, 'bin')}`;
  machine.write('node.cmd', '@echo theirs\r\n');
  const launch = () => machine.cmd(`"${join(machine.plugin, 'bin/carryon.cmd')}" --version`).trim();
  const record = JSON.parse(machine.read(join(machine.plugin, 'installed.json')));
  const recordAs = (command) =>
    machine.write(join(machine.plugin, 'installed.json'), JSON.stringify({ ...record, command }));
  assert.equal(launch(), version);
  recordAs(['C:\\nvm\\v18\\node.exe', CLI]);
  assert.equal(launch(), version);
  recordAs(['C:\\nvm\\v18\\node.exe', 'C:\\nvm\\v18\\carryon.js']);
  await machine.putOnPath('carryon', machine.write(join(machine.commands, 'other/cli.js'), '#!/usr/bin/env node\n'));
  assert.match(launch(), /no longer where it was installed/);
  await machine.putOnPath('carryon', CLI);
  assert.equal(launch(), version);

  await machine.json(['uninstall', '--yes']);
  assert.deepEqual(files(), before);
  for (const [path, text] of Object.entries(settings)) assert.equal(machine.read(join(machine.home, path)), text);
});
