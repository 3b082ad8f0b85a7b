import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Effect, PROTOCOL_VERSION } from '@carryon/core';
import { findPlaceholders } from '@carryon/shield';
import { Transcript } from '../../test-support/transcript.ts';
import type { Running, World } from './world.ts';

/** The engine's output has ended. */
export class Gone extends Error {}

/** A session as an adapter runs one: it keeps a transcript, and tells an engine of its own what happens. */
export class LiveSession {
  readonly transcript: Transcript;
  readonly id: string;
  readonly engine: Running;
  /** What the user has been told. */
  readonly notices: string[] = [];
  /** Each secret that the engine has masked, by the placeholder that it gave. */
  readonly masked = new Map<string, string>();
  /** How many events the turns had that have ended. */
  events = 0;
  readonly #lines: AsyncIterator<string>;
  #requests = 0;

  constructor(
    private readonly world: World,
    env?: Record<string, string>,
  ) {
    this.transcript = new Transcript(undefined, { cwd: world.project });
    this.id = this.transcript.sessionId;
    this.engine = world.start(['serve'], env);
    this.#lines = createInterface({ input: this.engine.child.stdout })[Symbol.asyncIterator]();
  }

  get #path(): string {
    return join(this.world.transcripts, `${this.id}.jsonl`);
  }

  /** Returns what the session is given. */
  async start(): Promise<string> {
    const effects = ['inject', 'notify', 'rewrite', 'deny', 'gauge'];
    const hello = { protocol: PROTOCOL_VERSION, harness: 'claude', mode: 'test', cwd: this.world.project, effects };
    await this.#request('hello', hello);
    const given = await this.send({ type: 'start', source: 'new' });
    return given.map((effect) => (effect.type === 'inject' ? effect.text : '')).join('');
  }

  /** Has a tool show a secret. */
  async reveal(secret = this.world.secret()): Promise<void> {
    const effects = await this.send({ type: 'tool-result', tool: 'Bash', input: {}, outcome: 'ok', value: secret });
    const [placeholder] = findPlaceholders(JSON.stringify(effects.find(({ type }) => type === 'rewrite') ?? ''));
    if (!placeholder) throw new Error('A secret was not masked.');
    this.masked.set(placeholder, secret);
  }

  async turn(): Promise<void> {
    await this.reveal();
    this.world.converse(this.transcript, 1).save(this.#path);
    await this.send({ type: 'turn-end' });
    this.events += 4;
  }

  async end(): Promise<void> {
    await this.send({ type: 'end', reason: 'exit' });
    this.engine.child.stdin.end();
    await this.engine.ended;
  }

  async send(event: object): Promise<Effect[]> {
    const session = { id: this.id, transcript: this.#path, cwd: this.world.project, attended: true };
    const { effects }: { effects: Effect[] } = await this.#request('event', { ...event, session });
    for (const effect of effects) if (effect.type === 'notify') this.notices.push(effect.text);
    return effects;
  }

  async #request(method: string, params: object) {
    this.engine.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++this.#requests, method, params })}\n`);
    const { value, done } = await this.#lines.next();
    if (done) throw new Gone();
    const { result, error } = JSON.parse(value);
    if (error) throw new Error(error.message);
    return result;
  }
}
