import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { CLI } from '../test-support/scratch.ts';
import { madeUpPassword, madeUpToken } from '../test-support/secrets.ts';
import { Codex, inScript, patch, script, shell } from './rig/codex.ts';
import { leaks, placeholderOf, readIn, seen, strayNotices } from './rig/steps.ts';

const DEMO = fileURLToPath(new URL('./rig/mcp-server.mjs', import.meta.url));

const tokens = (...names: string[]) => Object.fromEntries(names.map((name) => [name, madeUpToken()]));

/** Each secret's path did reach the model, with a placeholder on it, and no secret did. */
function expectMasked(codex: Codex, secrets: Record<string, string>) {
  const sent = codex.model.requests.map(({ text }) => text).join('\n');
  expect(Object.keys(secrets).filter((name) => !new RegExp(`${name}[ =]\\{\\{\\w+\\}\\}`).test(sent))).toEqual([]);
  expect(leaks(codex, secrets)).toEqual([]);
}

function expectEachExtendsTheLast(requests) {
  const inputs = requests.map(({ body }) => JSON.stringify(body.input).slice(0, -1));
  for (const [index, input] of inputs.slice(1).entries())
    expect(input.slice(0, inputs[index].length)).toBe(inputs[index]);
}

test('no path takes a secret to the model, an edit round-trips, and each request extends the last', async () => {
  const codex = await Codex.create({ install: true, config: `approval_policy = "never"\n` });
  const secrets = {
    ...tokens('TOKEN', 'prompt', 'agents', 'skill', 'failing', 'running', 'polled', 'mcp', 'mcpError', 'subagent'),
    ...tokens('printed', 'notApplied', 'refused'),
    DB_PASS: madeUpPassword(),
  };
  for (const [name, secret] of Object.entries(secrets)) codex.write(`${name}.txt`, `${name} ${secret}\n`);
  codex.write('.env', `TOKEN=${secrets.TOKEN}\nDB_PASS=${secrets.DB_PASS}\nMODE=test\n`);
  codex.write('AGENTS.md', readIn(codex, 'agents.txt'));
  codex.write(
    '.agents/skills/deploy/SKILL.md',
    `---\nname: deploy\ndescription: Deploys\n---\nskill ${secrets.skill}\n`,
  );
  const picture = await sharp({ create: { width: 8, height: 8, channels: 3, background: 'teal' } })
    .png()
    .toBuffer();
  const demo = JSON.stringify([DEMO, ...['mcp.txt', 'mcpError.txt'].map((name) => join(codex.project, name))]);

  const poll = (chars: string) => (request) =>
    inScript('write_stdin', { session_id: Number(seen(request, /"session_id":(\d+)/)), chars, yield_time_ms: 500 });
  /** A command's output may come later than its call returns. */
  const until = (name: string, start: string) =>
    script(`let result = await ${start};
while (text(result), !result.output.includes('${name} '))
  result = await tools.write_stdin({ session_id: result.session_id, chars: '' });`);
  codex.model.script([shell('cat subagent.txt')], 'subagent');
  codex.model.script([
    { ...script('text(await tools.exec_command({ cmd: "cat .env" })); text("The script went on.")'), thinking: 'Hm.' },
    (request) => {
      const token = placeholderOf(request, 'TOKEN');
      return patch(`*** Update File: .env\n@@\n-TOKEN=${token}\n+API_TOKEN=${token}`);
    },
    shell('cat failing.txt; exit 3'),
    until(
      'running',
      'tools.exec_command({ cmd: "cat running.txt; read a; cat polled.txt; read b", tty: true, yield_time_ms: 250 })',
    ),
    (request) =>
      until('polled', `tools.write_stdin({ session_id: ${seen(request, /"session_id":(\d+)/)}, chars: "\\n" })`),
    poll('\n'),
    inScript('mcp__demo__get', {}),
    inScript('mcp__demo__fail', {}),
    script(`text('printed ' + ${JSON.stringify([...secrets.printed])}.join(''))`),
    patch(`*** Update File: .env\n@@\n-notApplied ${secrets.notApplied}\n+nothing`),
    shell(`rm -rf build 'refused ${secrets.refused}'`),
    { calls: [{ tool: 'spawn_agent', namespace: 'collaboration', input: { task_name: 'look', message: 'Look.' } }] },
    { calls: [{ tool: 'wait_agent', namespace: 'collaboration', input: {} }] },
    { ...shell('true'), contextTokens: 250_000 },
  ]);
  await codex.carryonAsync([
    ...[
      'run',
      'codex',
      'exec',
      '-c',
      `mcp_servers.demo={command=${JSON.stringify(process.execPath)},args=${demo},default_tools_approval_mode="approve"}`,
    ],
    ...['--image', codex.write('picture.png', picture), '--', `Use $deploy with the prompt ${secrets.prompt} now.`],
  ]);

  expectMasked(codex, secrets);
  expect(readIn(codex, '.env')).toBe(`API_TOKEN=${secrets.TOKEN}\nDB_PASS=${secrets.DB_PASS}\nMODE=test\n`);
  const requests = codex.mainRequests().slice(0, -1);
  expectEachExtendsTheLast([...requests, ...codex.model.requests.filter(({ kind }) => kind === 'compaction')]);
  expect(codex.model.requests.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['subagent', 'compaction']));
  const last = requests.at(-1);
  expect(last?.text).toMatch(/Script error:.*notApplied \{\{.*Script error:.*refused \{\{/s);
  expect(last?.text).toMatch(/hides secrets behind placeholders.*\nThe script went on\..*"exit_code":3/s);
  expect(codex.model.requests.filter(({ text }) => text.includes('this is not a failure'))).toEqual([]);
  expect(last?.raw).toContain(`base64,${picture.toString('base64')}"`);
  expect(last?.raw).toMatch(/"encrypted_content":"opaque-\d+"/);
});

test('in the terminal, with the built-in provider, `!`, a title and a compaction are masked', async () => {
  const codex = await Codex.create({ install: true });
  const secrets = tokens('typed', 'bang');
  codex.write('bang.txt', `bang ${secrets.bang}\n`);
  codex.write(join(codex.codexHome, 'auth.json'), JSON.stringify({ OPENAI_API_KEY: 'made-up-key' }));
  const profile = `model_provider = "openai"\nopenai_base_url = "${codex.model.url}/v1"\n`;
  codex.write(join(codex.codexHome, 'own.config.toml'), profile);

  const terminal = await codex.open(['--profile', 'own'], [process.execPath, CLI, 'run', 'codex']);
  await terminal.type('!cat bang.txt');
  await terminal.waitFor(secrets.bang);
  await codex.turn(terminal, `I have typed ${secrets.typed} here.`, [{ ...shell('true'), contextTokens: 250_000 }]);
  await terminal.waitFor('A title');
  await terminal.waitFor('carryon: Secrets were masked');
  await codex.exit(terminal);

  expectMasked(codex, secrets);
  expect(codex.model.requests.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['side', 'compaction']));
  expect(codex.mainRequests().at(-1)?.raw).toMatch(/"type":"compaction",[^}]*"encrypted_content":"opaque-\d+"/);
  expect(codex.mainRequests()[0]?.headers?.authorization).toBe('Bearer made-up-key');
  expect([...leaks(codex, { key: 'made-up-key' }), ...strayNotices(codex)]).toEqual([]);
});

test('direct calls are masked, and their session goes on only behind the proxy', async () => {
  const codex = await Codex.create({ install: true, config: `model = "gpt-5.5"\n` });
  const secrets = tokens('TOKEN');
  codex.write('.env', `TOKEN=${secrets.TOKEN}\nADMIN_PIN=7391\n`);
  codex.model.script([{ calls: [{ tool: 'exec_command', input: { cmd: 'cat .env' } }] }]);
  // The user's own override is where the proxy forwards to, wherever it stands.
  const config = readFileSync(join(codex.codexHome, 'config.toml'), 'utf8');
  codex.write(join(codex.codexHome, 'config.toml'), config.replace('/v1"', '/wrong"'));
  const override = ['-c', `model_providers.scripted.base_url=${codex.model.url}/v1`];
  await codex.carryonAsync(['run', 'codex', ...override, 'exec', 'Look at the settings.']);
  expect(codex.mainRequests()[1]?.text).toMatch(/Process exited with code 0\n.*ADMIN_PIN=\{\{\w+\}\}\n/s);

  expect(await codex.headless('Go on.', [], [...override, 'resume', '--last'])).toEqual([]);
  const [{ id }] = codex.json(['sessions']).sessions;
  const terminal = codex.carryonInTerminal(['resume', id, '--', ...override]);
  await terminal.answer('Use existing model', '2');
  await terminal.waitFor('Look at the settings.');
  await terminal.waitFor(/gpt-5\.5 .* · /i);
  await codex.turn(terminal, 'Go on.');
  await codex.exit(terminal);
  expect(codex.mainRequests()).toHaveLength(3);
  expectEachExtendsTheLast(codex.mainRequests());
  expectMasked(codex, secrets);
});
