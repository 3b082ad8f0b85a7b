import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { answerHook, type Connect } from '@carryon/adapter-kit';
import { findHome } from '@carryon/engine';
import { carryonForSessions } from '../carryon.ts';
import { shrinkWhenIdle } from '../idle-memory.ts';
import { harnessWithHooks } from './harness.ts';
import { type Assignment, isRunning, removeRecord } from './lifetime.ts';
import { notesOf } from './notes.ts';
import { buildStamp, readRecord, stampOf } from './record.ts';
import { Sessions } from './sessions.ts';
import { HEARTBEAT_MS, type HookRequest, readLine } from './wire.ts';

const CHECK_MS = 500;
/** How long it goes on with a session's end after the harness has stopped waiting for that. */
const LINGER_MS = 10_000;
/** macOS allows a socket's path the least. */
const MOST_ADDRESS_BYTES = 103;

/** In a new folder that only the user can enter. Windows lets only a pipe's owner and administrators write to it. */
function newAddress(id: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\carryon-${id}`;
  const fits = Buffer.byteLength(join(tmpdir(), 'carryon-XXXXXX/hooks')) <= MOST_ADDRESS_BYTES;
  return join(mkdtempSync(join(fits ? tmpdir() : '/tmp', 'carryon-')), 'hooks');
}

/** Answers hooks until it is no longer wanted. After that it finishes those that it has begun, and exits. */
class HookEngine {
  readonly #sessions: Sessions;
  readonly #stamps = stamps();
  readonly #answering = new Set<Socket>();
  #lastHookAt = performance.now();
  #isRetired = false;

  constructor(private readonly assignment: Assignment) {
    this.#sessions = new Sessions(carryonForSessions().connect, assignment.session);
  }

  /** Exits if it is not wanted, and no hook is waiting. */
  review(): void {
    this.#isRetired ||= !this.#isWanted();
    if (this.#isRetired && this.#answering.size === 0) process.exit(0);
  }

  async serve(socket: Socket): Promise<void> {
    const line = await readLine(socket);
    this.review();
    if (line === undefined || this.#isRetired) return void socket.destroy();

    this.#answering.add(socket);
    const heartbeat = setInterval(() => socket.write(' '), HEARTBEAT_MS);
    try {
      const answer = await this.#answer(line, socket);
      clearInterval(heartbeat);
      await new Promise((resolve) => socket.write(`${JSON.stringify(answer)}\n`, resolve));
    } catch {
      // The hook tries for itself, and reports what goes wrong. The next one gets a new engine.
      this.#isRetired = true;
    }
    clearInterval(heartbeat);
    socket.destroy();
    this.#answering.delete(socket);
    this.#lastHookAt = performance.now();
    this.review();
  }

  /**
   * Rejects when the hook is killed, as its harness does on a time-out. Nobody would get the answer, so the work must
   * stop before it counts a baton as delivered or a turn as begun. Only a session's end is worth finishing.
   */
  #answer(line: string, socket: Socket): Promise<string> {
    return new Promise((resolve, reject) => {
      let isEnd = false;
      const abandon = () => reject(new Error('The hook has gone.'));
      socket.once('close', () => (isEnd ? setTimeout(abandon, LINGER_MS) : abandon()));
      const { harness, input, env, parent }: HookRequest = JSON.parse(line);
      const connect: Connect = (hello) => ({
        dispatch: async (event) => {
          isEnd = event.type === 'end';
          if (socket.destroyed && !isEnd) throw new Error('The hook has gone.');
          return this.#sessions.dispatch(hello.session ? hello : { ...hello, pid: hello.pid ?? parent }, event);
        },
      });
      const answer = harnessWithHooks(harness).then((found) =>
        answerHook(found, input, env, connect, notesOf(harness)),
      );
      answer.then(resolve, reject);
    });
  }

  #isWanted(): boolean {
    const { path, id, idleMs, harnessPid } = this.assignment;
    const isIdle = this.#answering.size === 0 && performance.now() - this.#lastHookAt > idleMs;
    if (isIdle || this.#sessions.haveAllEnded || (harnessPid && !isRunning(harnessPid))) return false;
    return readRecord(path)?.id === id && stamps() === this.#stamps;
  }
}

/** Of what an engine loads only once. */
const stamps = () => `${buildStamp()} ${stampOf(findHome(process.env).configFile)}`;

/** `carryon hook-engine`: what a hook leaves running for the next one. */
export async function runEngine(assignment: Assignment): Promise<void> {
  const { path, id, session } = assignment;
  const engine = new HookEngine(assignment);
  const listening = { pid: process.pid, address: newAddress(id) };
  const record = { id, session, listening };
  const server = createServer((socket) => void engine.serve(socket));
  await once(server.listen(listening.address), 'listening');

  process.on('exit', () => removeRecord(path, record));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => process.exit(0));
  engine.review();
  writeFileSync(path, JSON.stringify(record), { flag: 'r+' });
  setInterval(() => engine.review(), CHECK_MS);
  shrinkWhenIdle();
}
