/** Prints, as JSON, how long the real Claude Code takes over a Read, with carryon and without. `client.ts` runs it. */
import { execFile } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { type ModelResponse, startModelServer } from '../packages/testkit/src/model-server.ts';
import { CLAUDE } from './client.ts';
import { type Figure, median, range, typical } from './figure.ts';
import { inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

const SESSIONS = 3;
const READS = 40;
/** So that what one client does after its request does not run into the next one's time. */
const SETTLE_MS = 60;

/** The hooks that carryon's mod has on the way of a call, doing nothing. What they cost is the client's. */
const IDLE_MOD = {
  '.claude-plugin/plugin.json': '{"name": "idle"}',
  'hooks/hooks.json': '{"modules": ["./mod.js"]}',
  'hooks/mod.js': `function pass($, event, next) { return next(event); }
    export function register(on) {
      on('tool.call', pass); on('tool.check', pass); on('session.append', pass); on('http.fetch', pass);
    }`,
};
/** The same with a command hook that exits at once, as the fallback hook does beside the mod. */
const IDLE_MOD_AND_SHELL = {
  ...IDLE_MOD,
  'hooks/hooks.json': JSON.stringify({
    modules: ['./mod.js'],
    hooks: { PostToolUse: [{ hooks: [{ type: 'command', command: 'exit 0' }] }] },
  }),
};
const FILES = { carryon: {}, idle: IDLE_MOD, shell: IDLE_MOD_AND_SHELL, none: {} };
const PLUGINS = ['carryon', 'idle', 'shell', 'none', 'none'] as const;

/** A headless client whose model answers only when it is told to, so that several can take turns. */
async function openClient(home: string, plugin: (typeof PLUGINS)[number]) {
  const place = new Workplace(home);
  const model = await startModelServer();
  const turns = new EventEmitter();
  if (plugin === 'carryon') place.carryon(['install', 'claude', '--yes']);
  for (const [name, text] of Object.entries<string>(FILES[plugin])) place.write(`../claude/skills/idle/${name}`, text);
  const step = async (): Promise<ModelResponse> => {
    const answer = once(turns, 'answer');
    turns.emit('request');
    return (await answer)[0];
  };
  model.script(range(READS + 2).map(() => step));
  const env = {
    ...place.env,
    TMPDIR: home,
    ANTHROPIC_API_KEY: 'made-up-key-for-the-scripted-model-000',
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  };
  const running = promisify(execFile)(CLAUDE, ['-p', 'Read the files', '--allowedTools', 'Read'], {
    cwd: place.project,
    env,
  });
  running.child.stdin?.end();
  const request = () => Promise.race([once(turns, 'request'), running]);
  await request();

  /** Milliseconds from the model's call to the request that holds its result. */
  async function read(name: string, text = place.text()): Promise<number> {
    const input = { file_path: place.write(name, text) };
    await sleep(SETTLE_MS);
    const start = performance.now();
    turns.emit('answer', { calls: [{ tool: 'Read', input }] });
    await request();
    return performance.now() - start;
  }

  async function close(): Promise<void> {
    const [secret = ''] = place.secrets;
    await read('src/secret.ts', secret);
    const isMasked = !model.requests.at(-1)?.raw.includes(secret);
    turns.emit('answer', { text: 'Done.' });
    await running.finally(model.close);
    if (isMasked !== (plugin === 'carryon')) throw new Error('The wrong client masked a secret.');
  }
  return { read, close, times: [] as number[] };
}

/** The times of each client in one session. */
function session(): Promise<number[][]> {
  return inScratchFolder(async (folder) => {
    const clients = await Promise.all(PLUGINS.map((plugin, number) => openClient(join(folder, `${number}`), plugin)));
    for (const round of range(READS)) {
      const first = round % clients.length;
      for (const { read, times } of [...clients.slice(first), ...clients.slice(0, first)])
        times.push(await read(`src/part-${round}.ts`));
    }
    for (const { close } of clients) await close();
    return clients.map(({ times }) => times);
  });
}

const sessions: number[][][] = [];
for (const _ of range(SESSIONS)) sessions.push(await session());
const [mod = [], idle = [], shell = [], none = [], control = []] = PLUGINS.map((_, client) =>
  sessions.flatMap((times) => times[client] ?? []),
);
const paired = (times: number[], baseline = none) =>
  typical(times.map((time, index) => time / (baseline[index] ?? Number.NaN)));
const figures: Figure[] = [
  {
    name: 'A Read round trip with the mod',
    ...paired(mod, idle),
    unit: '× a mod that does nothing',
    target: '1.2 or less',
  },
  { name: 'With that mod and a command hook that does nothing', ...paired(shell, idle), unit: '× that mod alone' },
  { name: 'With the mod', ...paired(mod), unit: '× no plugin' },
  { name: 'With a mod whose hooks do nothing', ...paired(idle), unit: '× no plugin' },
  { name: 'A second client with no plugin, as a control', ...paired(control), unit: '× no plugin' },
  { name: 'With the mod', value: median(mod), unit: 'ms' },
  { name: 'With no plugin', value: median(none), unit: 'ms' },
];
console.log(JSON.stringify(figures));
