import { execFileSync, execSync, spawn, spawnSync } from 'node:child_process';
import { createHash, randomInt, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Transcript } from '../transcript.ts';

const CLI = fileURLToPath(new URL('../../apps/cli/bin/carryon.js', import.meta.url));
const CLOCK = fileURLToPath(new URL('clock.cjs', import.meta.url));

/** When every tour starts. Its clock then runs on, so any time in that hour is shown as this one. */
const START = '2026-03-12T10:00:00Z';
const THIS_HOUR = /(?<=2026-03-12[ T]10:)\d\d/g;
const SHOWN_HOME = '/home/coder';

/** Bytes that look random and are the same in every run, so that ids, keys and so placeholders are too. */
export const madeUp = (name: string) => createHash('sha256').update(name).digest();

const uuidOf = (name: string) =>
  madeUp(name)
    .toString('hex', 0, 16)
    .replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');

const removeAll = (folder: string) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });

/** It is as long as the home that is shown, so that sizes and columns are right, and is one word to the search index. */
function newHome(): string {
  const home = `/tmp/${String.fromCharCode(...Array.from({ length: 6 }, () => randomInt(97, 123)))}`;
  mkdirSync(home, { mode: 0o700 });
  return home;
}

/** The Linux machine on which the docs' examples run. A command prints the same there on any day, for any user. */
export class Tour {
  readonly home = newHome();
  readonly project = join(this.home, 'shop');
  readonly #checkpoints = mkdtempSync(`${this.home}-`);
  readonly #ahead = Date.parse(START) - Date.now();
  readonly #env = {
    HOME: this.home,
    PATH: join(this.home, 'bin'),
    TMPDIR: join(this.home, 'tmp'),
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    NO_COLOR: '1',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_DEFAULT_HASH: 'sha1',
    CARRYON_HOOK_IDLE_SECONDS: '0',
    NODE_OPTIONS: `--require ${JSON.stringify(CLOCK)}`,
    TOUR_CLOCK_AHEAD: String(this.#ahead),
  };

  constructor() {
    for (const folder of [this.project, this.#env.PATH, this.#env.TMPDIR]) mkdirSync(folder);
    // Only these are on the PATH, so that no agent of the real user's is found.
    for (const tool of ['sh', 'git', 'sed', 'tail']) {
      symlinkSync(execSync(`command -v ${tool}`, { encoding: 'utf8' }).trim(), join(this.#env.PATH, tool));
    }
    symlinkSync(process.execPath, join(this.#env.PATH, 'node'));
    symlinkSync(CLI, join(this.#env.PATH, 'carryon'));
    for (const agent of ['claude', 'codex']) this.write(`../bin/${agent}`, '#!/bin/sh\n', 0o755);
    this.write('../.gitconfig', '[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n');
    this.write('../.local/share/carryon/vault/key', `${madeUp('key').toString('hex')}\n`);
  }

  /** Writes a file, by its path from the project. */
  write(path: string, content: string, mode = 0o600): void {
    const full = resolve(this.project, path);
    mkdirSync(dirname(full), { recursive: true, mode: 0o700 });
    writeFileSync(full, content, { mode });
  }

  read(path: string): string {
    return readFileSync(resolve(this.project, path), 'utf8');
  }

  /** Runs a line of shell in the project. `output` is both of its streams, as a terminal has them. */
  run(line: string, { env = {}, input = '' } = {}): { output: string; status: number | null } {
    const options = { cwd: this.project, env: { ...this.#env, ...env }, input, encoding: 'utf8' } as const;
    const { stdout, status } = spawnSync('/bin/sh', ['-c', `exec 2>&1\n${line}`], options);
    const output = stdout.replaceAll(this.home, SHOWN_HOME).replace(THIS_HOUR, '00');
    return { output: output.replace(/ +$/gm, ''), status };
  }

  /** Runs a step of the set-up, which must succeed. */
  must(line: string, options?: Parameters<Tour['run']>[1]): string {
    const { output, status } = this.run(line, options);
    if (status !== 0) throw new Error(`${line} exited with ${status}: ${output}`);
    return output;
  }

  /** The tour's own time. */
  now(): number {
    return Date.now() + this.#ahead;
  }

  /** An empty transcript of Claude Code's, whose ids follow from `name`. */
  transcript(name: string, now: () => number, envelope = {}): Transcript {
    let ids = 0;
    const newId = () => uuidOf(`${name} ${ids++}`);
    return new Transcript(uuidOf(name), { cwd: this.project, ...envelope }, { newId, now });
  }

  save(transcript: Transcript): string {
    return transcript.save(join(this.home, '.claude/projects/shop', `${transcript.sessionId}.jsonl`));
  }

  /** Starts a session in a real process, has `work` fill its transcript, and kills it. Returns the start's answer. */
  async killedDuring(transcript: Transcript, work = () => {}): Promise<string> {
    const agent = spawn('cat');
    const exited = once(agent, 'exit');
    const start = { hook_event_name: 'SessionStart', source: 'startup', session_id: transcript.sessionId };
    const input = JSON.stringify({ ...start, transcript_path: this.save(transcript), cwd: this.project });
    try {
      const answer = this.must('carryon hook claude', { env: { CLAUDE_PID: String(agent.pid) }, input });
      work();
      this.save(transcript);
      return answer;
    } finally {
      agent.kill('SIGKILL');
      await exited;
    }
  }

  /** Returns a function that puts every file back as it is now. */
  checkpoint(): () => void {
    const copy = join(this.#checkpoints, randomUUID());
    const copyAll = (from: string, to: string) => execFileSync('cp', ['-a', `${from}/.`, to]);
    copyAll(this.home, copy);
    return () => {
      removeAll(this.home);
      copyAll(copy, this.home);
    };
  }

  remove(): void {
    removeAll(this.home);
    removeAll(this.#checkpoints);
  }
}
