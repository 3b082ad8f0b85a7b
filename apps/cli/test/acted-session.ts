import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';

/** File times come from a coarser clock than a transcript's, so a moment has to pass for them to be in order. */
const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);

/** A session acted out against the CLI's hook: it really writes files and runs commands, and keeps a transcript. */
export class ActedSession {
  readonly id: string;
  /** What it was told as it started. */
  readonly baton: string;
  readonly transcript: Transcript;

  constructor(
    private readonly scratch: Scratch,
    private readonly options: { cwd?: string; env?: Record<string, string>; source?: string } = {},
  ) {
    this.transcript = new Transcript(undefined, { cwd: this.#cwd });
    this.id = this.transcript.sessionId;
    this.baton = this.hook('SessionStart', { source: options.source ?? 'startup' });
  }

  get #cwd(): string {
    return this.options.cwd ?? this.scratch.project;
  }

  ask(prompt: string): this {
    this.transcript.user(prompt);
    return this;
  }

  write(path: string, content: string | Uint8Array): this {
    this.transcript.edit(this.scratch.write(join(this.#cwd, path), content));
    return this;
  }

  read(path: string): this {
    this.transcript.tool('Read', { file_path: join(this.#cwd, path) });
    return this;
  }

  run(command: string): this {
    const id = `toolu_${this.id}_${this.transcript.records.length}`;
    pause();
    this.transcript.assistant({ type: 'tool_use', id, name: 'Bash', input: { command } });
    pause();
    execFileSync('sh', ['-c', command], { cwd: this.#cwd, env: this.scratch.env, stdio: 'pipe' });
    this.transcript.user([{ type: 'tool_result', tool_use_id: id, content: 'ok' }]);
    pause();
    return this;
  }

  /** Runs the CLI as the agent would. */
  carryon(...args: string[]) {
    this.#save();
    const env = { ...this.options.env, CLAUDE_CODE_SESSION_ID: this.id };
    return this.scratch.carryon(args, { cwd: this.#cwd, env });
  }

  exit(): this {
    this.hook('SessionEnd', { reason: 'exit' });
    return this;
  }

  /** Returns what was injected. */
  hook(name: string, fields: object = {}): string {
    const payload = { hook_event_name: name, session_id: this.id, transcript_path: this.#save(), cwd: this.#cwd };
    const input = JSON.stringify({ ...payload, ...fields });
    const { stdout } = this.scratch.carryon(['hook', 'claude'], { cwd: this.#cwd, env: this.options.env, input });
    return JSON.parse(stdout).hookSpecificOutput?.additionalContext ?? '';
  }

  #save(): string {
    return this.transcript.save(join(this.scratch.claudeDir, 'projects/any', `${this.id}.jsonl`));
  }
}
