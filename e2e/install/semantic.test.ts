/** The one test with the real runtime and model. Only `semantic on` is given a network. */
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import spawn from 'cross-spawn';
import { expect, it, vi } from 'vitest';
import { Scratch } from '../../test-support/scratch.ts';
import { Transcript } from '../../test-support/transcript.ts';
import { Npm, offerPrebuiltAddon, ROOT, run } from './npm.ts';

/** Runs a command with no network, where the system allows that. */
const withoutNetwork = (...command): [string, string[]] =>
  spawn.sync('unshare', ['-rn', 'true']).status === 0
    ? ['unshare', ['-rn', ...command]]
    : [command[0], command.slice(1)];

const SESSIONS = {
  pool: 'The database connection pool is exhausted under load, and requests hang until they time out',
  theme: 'Add a dark colour scheme to the settings screen',
  login: 'People get signed out after a few minutes because the cookie expires too early',
  docs: 'Translate the README into French',
};

// On Windows the command is a script, and killing that leaves carryon running.
it.skipIf(process.platform === 'win32')(
  'has a fresh install find a session and a note that share no word with the question, with no network',
  async () => {
    const user = new Scratch();
    const npm = new Npm(process.execPath, user.root);
    offerPrebuiltAddon(user.root);
    const [{ filename }] = JSON.parse(
      npm.run(ROOT, 'pack', '--json', '--pack-destination', user.root, '-w', 'apps/cli'),
    );
    npm.run(user.root, 'install', '--global', '--prefix', join(user.root, 'global'), join(user.root, filename));
    const bin = join(user.root, 'global/bin/carryon');
    const options = { cwd: user.project, env: user.env };
    const offline = (...args) => JSON.parse(run(...withoutNetwork(bin, ...args, '--json'), options));
    const save = (transcript) => {
      const path = join(user.claudeDir, 'projects/p', `${transcript.sessionId}.jsonl`);
      transcript.save(path);
      return path;
    };
    const session = (id) => new Transcript(id, { cwd: user.project });
    for (const [id, text] of Object.entries(SESSIONS)) save(session(id).user(text));
    const long = session('long');
    for (let n = 0; n < 400; n++) long.user(`Rename the helper number ${n} in the parser, and sort its imports`);
    save(long);
    offline('ingest');
    offline(
      'note',
      'new',
      'Invoices are rounded per line',
      '--body',
      'Summing first gives totals that are a cent off.',
    );
    expect(offline('search', 'night mode appearance').hits).toEqual([]);

    // npm keeps the user's registry and cache, and carryon gets the scratch home.
    const [cache, userconfig] = ['cache', 'userconfig'].map((name) => npm.run(user.root, 'config', 'get', name).trim());
    const env = {
      ...npm.env,
      ...user.env,
      PATH: npm.env.PATH,
      npm_config_cache: cache,
      npm_config_userconfig: userconfig,
    };
    const killed = spawn(bin, ['semantic', 'on', '--yes'], { ...options, env, stdio: ['ignore', 'ignore', 'pipe'] });
    const lines = [];
    for await (const line of createInterface(killed.stderr)) if (lines.push(line) && /^Embedding/.test(line)) break;
    expect(lines.at(-1), lines.join('\n')).toMatch(/^Embedding the archive \d+%/);
    killed.kill('SIGKILL');
    await once(killed, 'exit');
    expect(offline('semantic', 'status').waiting).toBeGreaterThan(0);
    expect(offline('semantic', 'on')).toMatchObject({ isOn: true, waiting: 0, notesWaiting: 0, refused: [] });

    const first = (query) => offline('search', query).hits[0];
    expect(first('night mode appearance')).toMatchObject({ sessionId: 'theme', coverage: 0, weak: false });
    expect(first('why does my login session keep ending')).toMatchObject({ sessionId: 'login', coverage: 0 });
    expect(first('billing amounts wrong by a penny')).toMatchObject({ kind: 'note', coverage: 0 });

    // A session's engine embeds in its worker thread, and ends cleanly with the model loaded.
    const path = save(session('live').user('Shrink the photos before they are uploaded'));
    const engine = spawn(...withoutNetwork(bin, 'serve'), { ...options, stdio: ['pipe', 'ignore', 'inherit'] });
    const send = (id, method, params) =>
      engine.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    send(1, 'hello', { protocol: 1, harness: 'claude', mode: 'mod', cwd: user.project, effects: [] });
    send(2, 'event', {
      type: 'turn-end',
      session: { id: 'live', transcript: path, cwd: user.project, attended: true },
    });
    await vi.waitFor(() => expect(first('reduce picture size')?.sessionId).toBe('live'), { timeout: 60_000 });
    engine.stdin.end();
    expect(await once(engine, 'exit')).toEqual([0, null]);

    // The same model, from a folder, is not known to carryon.
    const models = join(user.carryonHome, 'semantic/models');
    const weights = join(models, readdirSync(models)[0], 'onnx/model_quantized.onnx');
    cpSync(join(weights, '../..'), join(user.project, 'mine'), { recursive: true });
    cpSync(weights, join(user.project, 'mine/onnx/model.onnx'));
    offline('forget', '--session', 'long', '--yes');
    offline('semantic', 'on', '--model', 'mine');
    expect(offline('config', 'get', 'memory.embedder').value.relatedFrom).toBeCloseTo(0.3, 1);
    expect([first('recipe for banana pancakes')?.weak ?? true, first('???')]).toEqual([true, undefined]);
    offline('semantic', 'on', '--model', 'Xenova/all-MiniLM-L6-v2');

    writeFileSync(weights, readFileSync(weights).fill(0, 1e6, 2e6));
    rmSync(join(user.carryonHome, 'semantic/runtime/node_modules/onnxruntime-common'), { recursive: true });
    const said = (...args) => spawn.sync(bin, args, { ...options, encoding: 'utf8' });
    expect(said('semantic').stdout).toContain('Missing or damaged: onnx/model_quantized.onnx, the runtime.');
    expect(said('semantic', 'on').stderr).toMatch(/This downloads.*onnxruntime-node.*the model/s);
    const { stdout, stderr } = said('search', 'cookie');
    expect([stdout, stderr]).toEqual([
      expect.stringContaining('signed out'),
      expect.stringContaining('carryon semantic on'),
    ]);
    offline('semantic', 'off', '--purge');
    expect(readdirSync(user.carryonHome)).not.toContain('semantic');
  },
);
