import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { startModelServer } from '@carryon/testkit';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLI, Scratch } from '../../test-support/scratch.ts';
import { filesHolding, madeUpToken } from '../../test-support/secrets.ts';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const READER = beside('../minimal-adapter/reader.js');
const TASK = 'Copy the deploy token into staging.conf, and leave billing alone';

/** A project with a secret, and a model that copies it by its placeholder. The examples run on the built packages. */
async function setUp() {
  const scratch = new Scratch().initRepository();
  const model = await startModelServer();
  const token = madeUpToken();
  onTestFinished(() => model.close());
  scratch.write('app.conf', `token=${token}`);
  symlinkSync(CLI, join(scratch.root, 'carryon'));
  const env = { ...scratch.env, PATH: `${scratch.env.PATH}:${scratch.root}`, ANTHROPIC_BASE_URL: model.url };
  const copy = (path) => (request) => ({
    calls: [{ tool: 'write', input: { path, content: /token=\{\{\w+\}\}/.exec(request.text)[0] } }],
  });
  model.script([{ calls: [{ tool: 'read', input: { path: 'app.conf' } }] }, copy('staging.conf'), { text: 'Copied.' }]);

  function run(example, args, input = '') {
    const argv = [beside('../../node_modules/tsx/dist/cli.mjs'), beside(`../${example}/main.ts`), ...args];
    const running = promisify(execFile)(process.execPath, argv, { cwd: scratch.project, env });
    running.child.stdin.end(input);
    return running;
  }
  const contentOf = (path) => readFileSync(join(scratch.project, path), 'utf8');
  const isSent = () => model.requests.some(({ raw }) => raw.includes(token));
  return { scratch, model, token, env, run, contentOf, isSent };
}

it('the agent loop holds back a secret, and hands its work and placeholders to its next run', async () => {
  const { scratch, model, token, run, contentOf, isSent } = await setUp();
  const data = join(scratch.root, 'data');
  expect((await run('agent-loop', [data, TASK])).stdout).toBe('Copied.\n');

  const [placeholder] = /\{\{GITHUB_TOKEN_\w+\}\}/.exec(model.requests.at(-1).text);
  model.script([{ calls: [{ tool: 'write', input: { path: 'live.conf', content: placeholder } }] }]);
  await run('agent-loop', [data, 'Now the same for live.conf']);
  expect(model.requests.at(-1).text).toMatch(new RegExp(`<user-typed>${TASK}[^]*Files edited\n- .*staging.conf`));

  await run('agent-loop', [data, 'What did we say about the deploy token last time?']);
  expect(model.requests.at(-1).text).toMatch(/<\/carryon-history>.*leave billing alone/s);
  expect(model.requests.at(-1).text).toContain(`<user-typed>${TASK}`);
  expect(model.requests.at(-1).text).not.toMatch(/carryon (show|shield)/);
  expect([contentOf('staging.conf'), contentOf('live.conf')]).toEqual([`token=${token}`, token]);
  expect([isSent(), filesHolding(data, token)]).toEqual([false, []]);
});

it('the agent on the AI SDK does the same through a real provider, and its process ends by itself', async () => {
  const { scratch, model, token, env, run, contentOf, isSent } = await setUp();
  env.ANTHROPIC_API_KEY = 'made-up';
  const data = join(scratch.root, 'data');
  expect((await run('ai-sdk', [data, TASK])).stdout).toBe('Copied.\n');
  await run('ai-sdk', [data, 'Write the release notes for March']);
  expect(model.requests.at(-1).text).toMatch(new RegExp(`<user-typed>${TASK}[^]*staging.conf[^]*carryon_show ID`));
  expect([contentOf('staging.conf'), isSent(), filesHolding(data, token)]).toEqual([`token=${token}`, false, []]);
});

describe('the minimal adapter', () => {
  it('gets the shield, the relay, search and a row in status, through config alone', async () => {
    const { scratch, model, token, run, contentOf, isSent } = await setUp();
    scratch.json(['config', 'set', 'readers', JSON.stringify([READER])]);
    expect(await run('minimal-adapter', [], `${TASK}\n`)).toEqual({ stdout: 'Copied.\n', stderr: '' });
    await run('minimal-adapter', [], 'Go on\n');

    expect(model.requests.at(-1).text).toMatch(new RegExp(`<carryon-history>[^]*${TASK}[^]*staging.conf`));
    expect([contentOf('staging.conf'), isSent()]).toEqual([`token=${token}`, false]);
    expect(scratch.json(['search', 'billing', '--kind', 'prompt']).hits).toHaveLength(1);
    expect(scratch.json(['ingest'])).toMatchObject({ files: 2, events: 0 });
    expect(scratch.carryon(['status']).stdout).toMatch(/^tiny +Installed\.\n.* cannot .*start a fresh context/m);
  });

  it('is told that work is not saved if its reader is not configured', async () => {
    const { run, isSent } = await setUp();
    const { stderr } = await run('minimal-adapter', [], `${TASK}\nAgain\n`);
    expect([stderr.match(/no reader for "tiny"/g).length, isSent()]).toEqual([1, false]);
  });

  it('goes on, and masks, with no engine', async () => {
    const { scratch, env, run, isSent } = await setUp();
    env.PATH = scratch.home;
    const { stdout, stderr } = await run('minimal-adapter', [], `${TASK}\n`);
    expect([stdout, stderr.match(/No engine.*ENOENT/g).length, isSent()]).toEqual(['Copied.\n', 1, false]);
  });
});

describe("another's reader", () => {
  const changed = (from, to) => readFileSync(READER, 'utf8').replace(from, to);
  function ingestWith(source) {
    const scratch = new Scratch();
    if (source) scratch.write(join(scratch.carryonHome, 'my reader.mjs'), source);
    scratch.write(join(scratch.home, '.tiny/old.tiny'), readFileSync(beside('session.tiny')));
    scratch.json(['config', 'set', 'readers', '["my reader.mjs"]']);
    return scratch.carryon(['ingest']);
  }

  it('backfills from its own folders', () => {
    expect(ingestWith(changed('', '')).stdout).toBe('Read 1 transcript: 7 new events in 1 session.\n');
  });

  it.each([
    ['is missing', undefined, /my reader\.mjs cannot be loaded: Cannot find module/],
    ['is not JavaScript', 'export default {{', /my reader\.mjs cannot be loaded: Unexpected token/],
    ['lacks a method', changed('companions:', 'others:'), /default\.companions: Expected a function/],
    [
      'gives a bad event',
      changed('const { id, at, text }', 'const at = "noon", { id, text }'),
      /old\.tiny.*events\.0\.at/,
    ],
  ])('is named, with the cause, if it %s', (_, source, message) => {
    expect(ingestWith(source)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  });
});
