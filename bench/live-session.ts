import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { MOD } from '@carryon/adapter-claude/node';
import { type Effect, type HostEvent, type HostSession, PROTOCOL_VERSION } from '@carryon/core';
import { effectOf } from '@carryon/core/client';
import { Transcript } from '../test-support/transcript.ts';
import { CLI } from './process.ts';
import type { Workplace } from './workplace.ts';

export const CALLS_A_TURN = 10;
/** A prompt, each call with its result, and a reply. */
export const EVENTS_A_TURN = 2 * CALLS_A_TURN + 2;
/** An engine is at rest once it has used less than this share of a core for so long. */
const RESTING_SHARE = 0.01;
const REST_MS = 1000;
const CONTEXT = { tokens: 50_000, threshold: 160_000, window: 200_000, model: 'test-model' };

/** Answers every message with what the process has used so far, in all its threads. */
const REPORT_USAGE =
  'data:text/javascript,process.on("message",()=>process.send({...process.cpuUsage(),rss:process.memoryUsage.rss()}))';

/** A real `carryon serve`, which is sent what Claude Code's mod would send, beside a transcript that grows. */
export class LiveSession {
  readonly #engine: ChildProcess;
  readonly #replies: AsyncIterator<string>;
  readonly #transcript: Transcript;
  readonly #session: HostSession;
  #calls = 0;

  constructor(
    private readonly place: Workplace,
    readonly id: string = randomUUID(),
  ) {
    const { project: cwd, env } = place;
    this.#transcript = new Transcript(id, { cwd });
    this.#session = { id, cwd, attended: true, transcript: place.write(`../claude/projects/bench/${id}.jsonl`, '') };
    const args = ['--import', REPORT_USAGE, CLI, 'serve'];
    this.#engine = spawn(process.execPath, args, { cwd, env, stdio: ['pipe', 'pipe', 'inherit', 'ipc'] });
    this.#replies = createInterface(this.#engine.stdout ?? process.stdin)[Symbol.asyncIterator]();
  }

  async start(): Promise<this> {
    await this.#ask('hello', { ...MOD, protocol: PROTOCOL_VERSION, cwd: this.place.project });
    await this.#send({ type: 'list-tools' });
    await this.#send({ type: 'start', source: 'new', session: this.#session });
    return this;
  }

  /** A Read or a command, in turn, with a result of 2 kB. One result in ten holds a secret. */
  async call(): Promise<void> {
    const number = this.#calls++;
    const path = `${this.place.project}/src/part-${number % 200}.ts`;
    const command = `npm test -- part-${number} 2>&1 | tail -40`;
    const secret = number % 10 === 0 ? this.place.secrets[0] : '';
    const text = `${this.place.text()} ${secret}`;
    const { value, ...use } =
      number % 2 === 0
        ? {
            tool: 'Read',
            input: { file_path: path },
            action: { type: 'read' as const, paths: [path] },
            value: { file: { content: text } },
          }
        : { tool: 'Bash', input: { command }, action: { type: 'command' as const, command }, value: { stdout: text } };
    const session = this.#session;
    await this.#send({ type: 'tool-call', session, ...use });
    const effects = await this.#send({ type: 'tool-result', session, ...use, outcome: 'ok', value, context: CONTEXT });
    if (secret && !effectOf(effects, 'rewrite')) throw new Error('A secret was not masked.');
    this.#transcript.tool(use.tool, use.input, text);
  }

  async turn(): Promise<void> {
    const session = this.#session;
    const text = `Go on with part ${this.#calls}, and run its tests`;
    await this.#send({ type: 'typing', text });
    await this.#send({ type: 'prompt', session, text, context: CONTEXT });
    this.#transcript.user(text);
    for (let call = 0; call < CALLS_A_TURN; call++) await this.call();
    this.#transcript.reply(`Part ${this.#calls} is done.`);
    await this.endTurn();
  }

  /** A turn with one command, which prints `output`. As in the real client, the transcript gets what the model saw. */
  async turnPrinting(output: string): Promise<void> {
    const session = this.#session;
    const [text, command] = ['Log in to the staging server', './login.sh'];
    const use = { tool: 'Bash', input: { command }, action: { type: 'command' as const, command } };
    await this.#send({ type: 'typing', text });
    await this.#send({ type: 'prompt', session, text, context: CONTEXT });
    await this.#send({ type: 'tool-call', session, ...use });
    const result = { outcome: 'ok' as const, value: output, context: CONTEXT };
    const seen = effectOf(await this.#send({ type: 'tool-result', session, ...use, ...result }), 'rewrite');
    this.#transcript
      .user(text)
      .tool(use.tool, use.input, seen?.value ?? output)
      .reply('You are logged in.');
    await this.endTurn();
  }

  async endTurn(): Promise<void> {
    appendFileSync(this.#session.transcript, this.#transcript.text());
    this.#transcript.records.length = 0;
    await this.#send({ type: 'turn-end', session: this.#session, context: CONTEXT });
  }

  async compact(): Promise<void> {
    await this.#send({ type: 'compacting', session: this.#session });
    this.#transcript.compact();
    const effects = await this.#send({ type: 'start', source: 'compaction', session: this.#session });
    if (!effectOf(effects, 'inject')) throw new Error('No baton followed the compaction.');
  }

  async usage(): Promise<{ cpuSeconds: number; megabytes: number }> {
    this.#engine.send('usage');
    const [{ user, system, rss }] = await once(this.#engine, 'message');
    return { cpuSeconds: (user + system) / 1e6, megabytes: rss / 1e6 };
  }

  /** The engine's CPU time so far, once it has nothing more to do. */
  async cpuSecondsAtRest(): Promise<number> {
    for (let before = Number.NEGATIVE_INFINITY; ; await sleep(REST_MS)) {
      const { cpuSeconds } = await this.usage();
      if (cpuSeconds - before < (REST_MS / 1000) * RESTING_SHARE) return cpuSeconds;
      before = cpuSeconds;
    }
  }

  /** The engine's CPU time for each of so many runs of `work`, on average. */
  async cpuSeconds(times: number, work: () => Promise<void>): Promise<number> {
    const before = await this.usage();
    for (let time = 0; time < times; time++) await work();
    return ((await this.usage()).cpuSeconds - before.cpuSeconds) / times;
  }

  async close(): Promise<void> {
    await this.#send({ type: 'end', reason: 'exit', session: this.#session });
    this.#engine.stdin?.end();
    await once(this.#engine, 'exit');
  }

  /** A warning means that some part has failed open, and so has not done the work that is being measured. */
  async #send(event: HostEvent): Promise<Effect[]> {
    const { effects }: { effects: Effect[] } = await this.#ask('event', event);
    for (const effect of effects) if (effect.type === 'notify' && !effect.routine) throw new Error(effect.text);
    return effects;
  }

  async #ask(method: string, params: object) {
    this.#engine.stdin?.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    const { result, error } = JSON.parse((await this.#replies.next()).value);
    if (error) throw new Error(error.message);
    return result;
  }
}
