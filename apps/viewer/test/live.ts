import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { claudeHarness } from '../../../packages/adapter-claude/src/node/harness.ts';
import { MOD } from '../../../packages/adapter-claude/src/node/index.ts';
import { sqliteFiles } from '../../../packages/backend-sqlite/src/index.ts';
import { PROTOCOL_VERSION } from '../../../packages/core/src/index.ts';
import { createCarryon } from '../../../packages/engine/src/index.ts';
import { Transcript } from '../../../test-support/transcript.ts';

/** The engine, in this process: it furnishes a scratch home much sooner than runs of the CLI would. */
export function engineIn(scratch, cwd = scratch.project) {
  const carryon = createCarryon({ store: sqliteFiles, harnesses: [claudeHarness()], env: scratch.env, cwd });
  onTestFinished(() => carryon.close());
  return carryon;
}

export const transcriptIn = (cwd) => new Transcript(undefined, { cwd });

export async function archive(scratch, ...transcripts) {
  const folder = join(scratch.root, 'transcripts');
  for (const [index, each] of transcripts.entries()) each.save(join(folder, `${each.sessionId}-${index}.jsonl`));
  await engineIn(scratch).data.ingest({ paths: [folder] });
}

/** A harness on the whole pipeline. Its process is a real one, which can be killed. */
export class Live {
  transcript;

  constructor(scratch) {
    const child = spawn('sleep', ['600']);
    onTestFinished(() => void child.kill());
    const carryon = engineIn(scratch);
    const attachment = carryon.connect({ protocol: PROTOCOL_VERSION, ...MOD, pid: child.pid });
    Object.assign(this, { scratch, child, carryon, attachment });
  }

  get id() {
    return this.transcript.sessionId;
  }

  async send(type, fields = {}) {
    // Times decide which of two sessions is the later one, and have only milliseconds.
    await sleep(20);
    const transcript = this.transcript.save(join(this.scratch.claudeDir, 'projects/any', `${this.id}.jsonl`));
    const session = { id: this.id, transcript, cwd: this.scratch.project, attended: true };
    return this.attachment.dispatch({ type, session, ...fields });
  }

  async start(source = 'new', transcript = transcriptIn(this.scratch.project)) {
    this.transcript = transcript;
    await this.send('start', { source });
    return this;
  }

  async turn(write) {
    write(this.transcript);
    await this.send('turn-end');
    return this;
  }

  /** Returns the id of the session that has been left. */
  async relay() {
    const { id } = this;
    await this.send('command', { name: 'relay', args: '' });
    await this.send('end', { reason: 'clear' });
    await this.start('clear');
    return id;
  }

  async kill() {
    this.child.kill('SIGKILL');
    await once(this.child, 'exit');
  }

  async exit() {
    await this.send('end', { reason: 'exit' });
    await this.kill();
  }
}
