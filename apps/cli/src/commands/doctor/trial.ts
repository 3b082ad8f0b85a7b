import { spawnSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Effect, type HostEvent, oneLine, PROTOCOL_VERSION } from '@carryon/core';
import { effectOf, textsOf } from '@carryon/core/client';
import { carryon } from '../../carryon.ts';
import { CARRYON } from '../../harnesses.ts';
import { type Check, failure, failureOf, ok, warning } from './check.ts';

const REQUEST = 'Deploy the shop with';
const REINSTALL = 'Install carryon again. If this stays, please report it.';

const madeUpSecret = () => ['ghp', randomBytes(18).toString('hex')].join('_');

/** A made-up session through a real engine, in a folder of its own, so that none of it stays. */
export const engine: Check = {
  id: 'engine',
  title: 'Trial session',
  needs: ['addon'],
  async run() {
    const folder = mkdtempSync(join(tmpdir(), 'carryon-doctor-'));
    try {
      const secret = madeUpSecret();
      const session = { id: randomUUID(), transcript: join(folder, 'session.jsonl'), cwd: folder, attended: true };
      const prompt = { type: 'user', sessionId: session.id, cwd: folder, message: { content: `${REQUEST} ${secret}` } };
      writeFileSync(session.transcript, `${JSON.stringify(prompt)}\n`);
      const effects = askEngine(folder, [
        { type: 'content', source: 'doctor', value: secret },
        { type: 'start', source: 'compaction', session },
      ]);
      if (!effectOf(effects, 'rewrite') || JSON.stringify(effects).includes(secret))
        return failure('A made-up secret was let through.', REINSTALL);
      if (!textsOf(effects, 'inject').join().includes(REQUEST))
        return failure(`No baton was delivered. ${textsOf(effects, 'notify').join(' ')}`.trim(), REINSTALL);
      return ok('A made-up secret was masked, and a baton was delivered after compaction');
    } finally {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  },
};

function askEngine(cwd: string, events: HostEvent[]): Effect[] {
  const effects = ['inject', 'notify', 'rewrite'];
  const requests = [
    { method: 'hello', params: { protocol: PROTOCOL_VERSION, harness: 'claude', mode: 'doctor', cwd, effects } },
    ...events.map((params) => ({ method: 'event', params })),
  ];
  const input = requests.map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`).join('');
  const env = { ...process.env, CARRYON_HOME: join(cwd, 'home'), CARRYON_DATABASE_URL: '', CARRYON_DISABLE: '' };
  const [program = process.execPath, ...args] = CARRYON;
  const { status, signal, stdout, stderr } = spawnSync(program, [...args, 'serve'], {
    input,
    env,
    encoding: 'utf8',
    timeout: 30_000,
  });
  if (status !== 0) throw new Error(`\`carryon serve\` ended with ${status ?? signal}. ${oneLine(stderr, 300)}`);
  return stdout
    .trim()
    .split('\n')
    .flatMap((line) => {
      const { error, result } = JSON.parse(line);
      if (error) throw new Error(error.message);
      return Effect.array().parse(result.effects ?? []);
    });
}

/** With the user's own key, rules and allowances, which the trial session does not have. */
export const shield: Check = {
  id: 'shield',
  title: 'Shield',
  needs: ['home', 'config'],
  async run() {
    const { problems, isEnabled, masksMadeUpSecret, harm: masked } = await carryon.shield.trial();
    if (problems.length > 0) return failureOf(problems[0]);
    if (!isEnabled) return warning('It is off, so secrets reach the model.', 'Run `carryon install --with shield`.');
    if (!masksMadeUpSecret)
      return warning(
        'With your settings a GitHub token is not masked.',
        'Check `carryon config get shield.disabledRules`.',
      );

    const [first] = masked;
    if (!first) return ok('It masked a made-up secret, and nothing in your paths, file names or latest commits');
    return failure(
      `It masks a part of ${[...new Set(masked.map(({ what }) => what))].join(', ')}, which the agent needs to see.`,
      `If that is no secret, run \`carryon shield allow '${first.placeholder}'\`.`,
    );
  },
};
