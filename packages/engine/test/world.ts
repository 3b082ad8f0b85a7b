import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { claudeReader } from '@carryon/adapter-claude/node';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { onTestFinished } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { Config, createServices, findHome, relay, Shields } from '../src/index.ts';
import { identifyProcess } from '../src/system/processes.ts';

/** An engine's services on a real store, with stand-ins for harnesses that are real processes. */
export class World extends Scratch {
  services;
  clockOffsetMs = 0;

  static async create(config = {}) {
    const world = new World();
    const shields = new Shields(findHome(world.env), world.env);
    const store = await openSqliteStore(shields.home.storeFile);
    onTestFinished(() => world.services.jobs.close().then(() => store.close()));
    const now = () => new Date(Date.now() + world.clockOffsetMs);
    world.services = createServices({
      store,
      shields,
      now,
      readers: [claudeReader(world.env)],
      config: Config.parse(config),
    });
    return world;
  }

  /** Starts a harness and its first session. */
  async launch({ source = 'new', transcript = undefined, ...options } = {}) {
    const harness = new Harness(this, options);
    await harness.start(source, transcript);
    return harness;
  }

  /** A session that was asked for something, and has ended. */
  async finished(request, options = {}) {
    const harness = await this.launch(options);
    await harness.turn(request);
    await harness.exit();
    return harness;
  }
}

class Harness {
  /** What the session was given at its start. */
  baton;

  constructor(world, { cwd = world.project, attended = true, terminal = undefined, showsRoutine = false }) {
    const child = spawn('sleep', ['600']);
    onTestFinished(() => void child.kill());
    const host = { harness: 'claude', mode: 'test', ...identifyProcess(child.pid), terminal, showsRoutine };
    Object.assign(this, { world, cwd, attended, child, host });
  }

  get id() {
    return this.transcript.sessionId;
  }

  get session() {
    return {
      id: this.id,
      transcript: join(this.world.claudeDir, 'projects/p', `${this.id}.jsonl`),
      cwd: this.cwd,
      attended: this.attended,
    };
  }

  /** Sends an event, and returns what it injects. */
  async send(event) {
    // Times decide which of two sessions is the later one, and have only milliseconds.
    await sleep(5);
    const effects = await relay(this.world.services, this.host, { session: this.session, ...event });
    this.notices = effects.filter(({ type }) => type === 'notify').map(({ text }) => text);
    return effects.find(({ type }) => type === 'inject')?.text;
  }

  async start(source, transcript = new Transcript(undefined, { cwd: this.cwd })) {
    this.transcript = transcript;
    this.baton = await this.send({ type: 'start', source });
    return this.baton;
  }

  /** Writes to the transcript, and tells the engine nothing. */
  record(write) {
    write(this.transcript).save(this.session.transcript);
  }

  async turn(request) {
    await sleep(5);
    this.record((transcript) => transcript.user(request).reply('Done.'));
    await this.send({ type: 'turn-end' });
  }

  async compact() {
    await this.send({ type: 'compacting' });
    this.record((transcript) => transcript.compact());
    return this.start('compaction', this.transcript);
  }

  async clear() {
    await this.send({ type: 'end', reason: 'clear' });
    return this.start('clear');
  }

  async exit() {
    await this.send({ type: 'end', reason: 'exit' });
    await this.kill();
  }

  async kill() {
    this.child.kill('SIGKILL');
    await once(this.child, 'exit');
  }
}
