import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer, get, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { codexHarness } from '@carryon/adapter-codex';
import { sqliteFiles } from '@carryon/backend-sqlite';
import { createCarryon } from '@carryon/engine';
import { request } from 'undici';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { filesHolding, madeUpPassword, madeUpToken } from '../../../test-support/secrets.ts';

const said = (words: string) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text: words }] });
const ran = (id: string, source: string, output: string) => [
  { type: 'custom_tool_call', call_id: id, name: 'exec', input: source },
  { type: 'custom_tool_call_output', call_id: id, output: [{ type: 'input_text', text: JSON.stringify({ output }) }] },
];
const command = (cmd: string) => `text(await tools.exec_command(${JSON.stringify({ cmd })}))`;

/** One frame of one block that is not compressed, as Node 20 cannot write zstd. */
function zstd(body: string): Buffer {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, body.length, 0, 0, 0]);
  header.writeUIntLE((body.length << 3) | 1, 6, 3);
  return Buffer.concat([header, Buffer.from(body)]);
}

/** A proxy in front of a provider that keeps what it is sent. */
async function behindProxy(reply = (response: ServerResponse): unknown => response.end('{}')) {
  const scratch = new Scratch().initRepository().enter();
  const received: { url?: string; headers: Record<string, unknown>; body: string }[] = [];
  const provider = createServer(async (incoming, response) => {
    received.push({ url: incoming.url, headers: incoming.headers, body: await text(incoming) });
    reply(response);
  });
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${Object(provider.address()).port}`;
  scratch.write('../home/.codex/config.toml', `openai_base_url = "${origin}/v1/"`);
  const options = { env: scratch.env, cwd: scratch.project, store: sqliteFiles, onProblem() {} };
  const carryon = createCarryon({ ...options, harnesses: [codexHarness()] });
  const proxy = await carryon.proxy.start('codex');
  onTestFinished(async () => {
    provider.close().closeAllConnections();
    await proxy.close();
    await carryon.close();
  });
  const base: string = JSON.parse(proxy.launch.args.find((each) => each.startsWith('openai_'))?.slice(16) ?? '');
  const post = (body: string | Buffer, headers = {}, url = `${base}/responses`) =>
    request(url, { method: 'POST', body, headers: { 'session-id': 'one', ...headers } });
  async function send(...input: object[]) {
    await (await post(JSON.stringify({ input }))).body.dump();
    return received.at(-1)?.body ?? '';
  }
  return { scratch, carryon, provider, origin, received, base, post, send, address: proxy.launch.env.CARRYON_PROXY };
}

describe('a request', () => {
  it('is masked in every field and at every endpoint, and keeps its credential, which is not stored', async () => {
    const { post, received, base, scratch, carryon } = await behindProxy();
    const [secret, key] = [madeUpToken(), madeUpToken()];
    const body = (value: string) =>
      JSON.stringify({
        instructions: `Use ${value}`,
        tools: [{ type: 'function', name: 'deploy', description: `With ${value}` }],
        input: [
          { type: 'function_call', call_id: '1', name: 'send', arguments: JSON.stringify({ name: `a\n${value}` }) },
          { type: 'reasoning', summary: [{ type: 'summary_text', text: value }], encrypted_content: null },
          { type: 'not_invented_yet', things: [{ words: value }] },
        ],
      });
    await post(body(secret), { authorization: `Bearer ${key}` }, `${base}/responses/compact?api-version=1`);
    const [placeholder = ''] = /\{\{GITHUB\w+\}\}/.exec(received[0]?.body ?? '') ?? [];
    expect(received).toMatchObject([
      {
        url: '/v1/responses/compact?api-version=1',
        body: body(placeholder),
        headers: { authorization: `Bearer ${key}` },
      },
    ]);
    expect(filesHolding(scratch.home, key)).toEqual([]);
    expect(await carryon.shield.placeholders()).toHaveLength(1);
  });

  it('keeps images, ids and what is encrypted byte for byte', async () => {
    const { send } = await behindProxy();
    const looksSecret = Buffer.from(`${madeUpToken()} ${madeUpToken()}`).toString('base64');
    const sealed = `gAAAAA${randomBytes(90).toString('base64url')}`;
    const input = [
      { type: 'message', id: madeUpToken(), content: [{ image_url: `data:image/png;base64,${looksSecret}` }] },
      { type: 'image_generation_call', result: looksSecret },
      { type: 'reasoning', summary: [{ text: madeUpToken() }], encrypted_content: looksSecret },
      { type: 'compaction', encrypted_content: looksSecret },
      { type: 'function_call', call_id: '1', name: 'spawn_agent', arguments: `{ "message": "${sealed}" }` },
    ];
    expect(await send(...input)).toBe(JSON.stringify({ input }));
    expect(await send(said(looksSecret))).not.toContain(looksSecret);
  });

  it('extends the one before, although the shield has learned more since', async () => {
    const { send } = await behindProxy();
    const [old, fresh] = [madeUpPassword(), madeUpPassword()];
    const first = await send(said(`Try ${old}`));
    const second = await send(said(`Try ${old}`), said(`Or ${fresh}`), said(`DB_PASSWORD=${old}\nAPI_SECRET=${fresh}`));
    expect(second.startsWith(first.slice(0, -2))).toBe(true);
    expect([second.split(old).length - 1, second.includes(fresh)]).toEqual([1, false]);
  });

  it('is masked the same whatever it shares with earlier ones', async () => {
    const { post, received } = await behindProxy();
    const secret = madeUpToken();
    const items = ['é "}]\\', secret, '{"input":[{}', `😀 ${secret}`, 'x'].map(said);
    const picks = ['01', '012', '012', '0124', '013', '0', '3', '01234', '', '30', '0132', '01234'];
    const bodies = picks.map((pick, index) => ({
      before: [{ input: [{}] }],
      input: [...pick].map((at) => items[Number(at)]),
      after: [{ text: `${index} ${secret}` }],
    }));
    for (const indent of [0, 2]) for (const body of bodies) await post(JSON.stringify(body, null, indent));
    const [placeholder = ''] = /\{\{GITHUB\w+\}\}/.exec(received[0]?.body ?? '') ?? [];
    const expected = bodies.map((body) => JSON.stringify(body).replaceAll(secret, placeholder));
    expect(received.map(({ body }) => body)).toEqual([...expected, ...expected]);
    expect((await post(JSON.stringify(bodies.at(-1)).slice(0, -1))).statusCode).toBe(400);
  });

  it.each([
    ['a command', ran('1', command('cat config/.env'), 'PIN=7391\nPORT=80\n')],
    [
      'a computed command',
      ran(
        '1',
        `for (const f of ['config/.env']) text(await tools.exec_command({cmd: 'cat ' + f}))`,
        'PIN=7391\nPORT=80\n',
      ),
    ],
    [
      'a later poll',
      [
        ...ran('1', command('sleep 20; cat config/.env'), ''),
        ...ran('2', 'text(await tools.write_stdin({ session_id: 7, chars: "" }))', 'PIN=7391\nPORT=80\n'),
      ],
    ],
  ])('has the values of a secret file masked, where %s shows it', async (_, items) => {
    const { send } = await behindProxy();
    await send(...items.slice(0, -1));
    const { input } = JSON.parse(await send(...items));
    expect(JSON.parse(input.at(-1).output[0].text).output).toMatch(/^PIN=\{\{\w+\}\}\nPORT=80\n$/);
  });

  it.each([
    ['gzip', gzipSync],
    ['zstd', zstd],
  ])('is unpacked from %s', async (encoding, pack) => {
    const { post, received } = await behindProxy();
    await post(pack(JSON.stringify({ input: madeUpToken() })), { 'content-encoding': encoding });
    expect(received[0]?.body).toMatch(/^\{"input":"\{\{\w+\}\}"\}$/);
    expect(received[0]?.headers).not.toHaveProperty('content-encoding');
  });

  it('is refused if it cannot be read, has no token, leaves the base URL or wants a WebSocket', async () => {
    const { post, received, base, address, origin } = await behindProxy();
    const secret = madeUpToken();
    const replies = await Promise.all([
      post(`{"input": ${secret}`),
      post(JSON.stringify([secret])),
      post(JSON.stringify({ input: 7 })),
      post(Buffer.from('{"input":"\xff"}', 'latin1')),
      post(secret, { 'content-encoding': 'zstd' }),
      post('{}', { 'content-encoding': 'compress' }),
      post('{}', {}, `${address}/v1/responses`),
      post('{}', {}, `${base.replace(/\/\w{36}\//, `/${'0'.repeat(36)}/`)}/responses`),
    ]);
    expect(replies.map(({ statusCode }) => statusCode)).toEqual([400, 400, 400, 400, 400, 415, 403, 403]);
    for (const { body } of replies) expect(await body.text()).toMatch(/^(?!.*ghp_).*"message":"carryon: /);
    const statusOf = async (path: string, headers = {}) =>
      (await once(get(base, { path, headers }), 'response'))[0].resume().statusCode;
    const { pathname } = new URL(base);
    expect(await statusOf(`${pathname}/%2e%2e/admin`)).toBe(403);
    expect(await statusOf(`${origin}/v1/models`)).toBe(403);
    expect(await statusOf(`${pathname}/responses`, { connection: 'Upgrade', upgrade: 'websocket' })).toBe(426);
    expect(received).toEqual([]);
    expect(await statusOf(`${pathname}/models`)).toBe(200);
  });
});

describe('a reply', () => {
  it('is passed on untouched, each part as it comes', async () => {
    const [first, rest] = [gzipSync(madeUpToken()), randomBytes(50)];
    let finish = () => {};
    const { post } = await behindProxy((response) => {
      response.writeHead(429, { 'content-encoding': 'gzip', 'retry-after': '7' }).write(first);
      finish = () => void response.end(rest);
    });
    const { statusCode, headers, body } = await post('{}');
    await once(body, 'readable');
    finish();
    expect([statusCode, headers]).toMatchObject([429, { 'content-encoding': 'gzip', 'retry-after': '7' }]);
    expect(await buffer(body)).toEqual(Buffer.concat([first, rest]));
  });

  it('breaks off at one end when it does at the other', async () => {
    const open: ServerResponse[] = [];
    const { post } = await behindProxy((response) => open.push(response) && response.write('data: 1\n\n'));
    const [broken, left] = [await post('{}'), await post('{}')];
    open[0]?.destroy();
    await expect(broken.body.text()).rejects.toThrow();
    left.body.on('error', () => {}).destroy();
    await once(open[1], 'close');
  });

  it('is no redirect, which would be followed with the raw request', async () => {
    const { post, received } = await behindProxy((response) => response.writeHead(307, { location: '/v2' }).end());
    const { statusCode, headers } = await post('{}');
    expect([statusCode, headers.location, received.length]).toEqual([400, undefined, 1]);
  });

  it('names a provider that cannot be reached', async () => {
    const { post, provider, origin } = await behindProxy();
    await once(provider.close(), 'close');
    const { statusCode, body } = await post('{}');
    expect([statusCode, await body.text()]).toEqual([502, expect.stringContaining(`${origin} cannot be reached`)]);
  });
});

it('has hooks go on masking the results of a session whose requests have not passed it', async () => {
  const { carryon, scratch, send, address } = await behindProxy();
  const hooks = carryon.connect({ harness: 'codex', mode: 'hooks', effects: ['rewrite', 'inject'], proxy: address });
  const result = (id: string) => {
    const session = { id, transcript: '', cwd: scratch.project, attended: true };
    return hooks.dispatch({
      type: 'tool-result',
      session,
      tool: 'Bash',
      input: {},
      outcome: 'ok',
      value: madeUpToken(),
    });
  };
  await send(said('Hello'));
  expect(await result('one')).toMatchObject([{ type: 'inject' }]);
  expect(await result('another')).toMatchObject([{ type: 'rewrite' }, { type: 'inject' }]);
});

it('has a prompt refused, with no proxy, in a session whose requests held a secret that no hook saw', async () => {
  const { carryon, scratch, send } = await behindProxy();
  const hooks = carryon.connect({ harness: 'codex', mode: 'hooks', effects: ['deny', 'inject', 'notify'] });
  const session = { id: 'one', transcript: '', cwd: scratch.project, attended: true };
  const isRefused = async () =>
    (await hooks.dispatch({ type: 'prompt', session, text: 'Go on' })).some(({ type }) => type === 'deny');
  await send(said('Hello'));
  expect(await isRefused()).toBe(false);
  await send(said(`From AGENTS.md: ${madeUpToken()}`));
  expect(await isRefused()).toBe(true);
});

describe.skipIf(process.platform === 'win32')('carryon run', () => {
  function withCodex(script: string) {
    const scratch = new Scratch();
    chmodSync(scratch.write('../bin/codex', `#!/bin/sh\n${script}\n`), 0o755);
    scratch.env.PATH = `${join(scratch.root, 'bin')}:${scratch.env.PATH}`;
    return scratch;
  }

  it("passes on arguments as they are, and the harness's exit status, and says that hooks are missing", () => {
    const scratch = withCodex('printf "%s|" "$2" "$3" "$4" "$NO_PROXY"; exit 7');
    const env = { HTTPS_PROXY: 'http://127.0.0.1:9', no_proxy: 'intranet' };
    expect(scratch.carryon(['run', 'codex', '--help', '--json', '$(a b)'], { env })).toEqual({
      status: 7,
      stdout: '--help|--json|$(a b)|intranet,127.0.0.1|',
      stderr: expect.stringMatching(/would write placeholders.*carryon install codex/),
    });
  });

  it('says if an argument turns the hooks off, and adds nothing to a command that calls no model', () => {
    const scratch = withCodex('echo "$@"');
    scratch.json(['install', 'codex', '--yes']);
    expect(scratch.carryon(['run', 'codex', '--disable', 'hooks']).stderr).toMatch(/placeholders.*--disable hooks/);
    expect(scratch.carryon(['run', 'codex', 'sandbox', 'echo', 'hi']).stdout).toBe('sandbox echo hi\n');
  });

  it.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
  ])('passes on %s, and ends with the harness', async (signal, status) => {
    const { project: cwd, env } = withCodex('echo started; exec sleep 60');
    const child = spawn(process.execPath, [CLI, 'run', 'codex'], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
    await once(child.stdout, 'data');
    child.kill(signal);
    expect(await once(child, 'close')).toEqual([status, null]);
  });

  it('starts nothing that would not be masked', () => {
    const scratch = withCodex('echo started');
    const refusal = (status: number, cause: string) => ({ status, stdout: '', stderr: expect.stringContaining(cause) });
    expect(scratch.carryon(['run', 'omp'])).toEqual(refusal(2, 'cannot be put behind the proxy'));
    expect(scratch.carryon(['run', 'codex', '--cloud'])).toEqual(refusal(1, 'another process'));
    expect(scratch.carryon(['run', 'codex', '-c', 'openai_base_url=ftp://a'])).toEqual(refusal(1, 'base URL'));
    expect(scratch.carryon(['run', 'codex'], { env: { PATH: scratch.project } })).toEqual(
      refusal(1, 'codex was not found on the PATH'),
    );
    scratch.carryon(['config', 'set', 'shield.enabled', 'false']);
    expect(scratch.carryon(['run', 'codex'])).toEqual(refusal(1, 'The shield is turned off'));
  });
});
