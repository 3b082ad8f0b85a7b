import { execFile, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { ModelRequest, ModelServer, Step } from '@carryon/testkit';
import { onTestFinished } from 'vitest';
import { CLI, Scratch } from '../../test-support/scratch.ts';
import { filesHolding } from '../../test-support/secrets.ts';
import { Terminal, until } from './terminal.ts';

/** One of a process's files under /proc, or nothing if it has ended. */
function factOf(pid: number | string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** A real harness in a scratch home, against a scripted model. */
export abstract class Client extends Scratch {
  #turns = 0;

  protected constructor(readonly model: ModelServer) {
    super();
    delete this.env.CARRYON_HOOK_IDLE_SECONDS;
    // Before the scratch folder is removed, to which they could still be writing.
    onTestFinished(() => this.waitUntilGone());
  }

  /** Takes another client's home and project for its own. */
  protected moveInWith({ root, home, project, claudeDir, carryonHome }: Client): void {
    Object.assign(this.env, { HOME: home, CARRYON_HOME: carryonHome, CLAUDE_CONFIG_DIR: claudeDir });
    Object.assign(this, { root, home, project, claudeDir, carryonHome });
  }

  /** Where it keeps its transcripts. */
  protected abstract get transcripts(): string;

  /** Waits until the turn that ends with these words is over. */
  abstract waitForEnd(terminal: Terminal, closing: string): Promise<void>;

  /** Types a prompt and plays `steps` to the end of the turn. Returns the requests of its main conversation. */
  async turn(terminal: Terminal, prompt: string, steps: Step[] = [], contextTokens?: number): Promise<ModelRequest[]> {
    const before = this.model.requests.length;
    const closing = `Turn ${++this.#turns} is over.`;
    this.model.script([...steps, { text: closing, contextTokens }]);
    await terminal.type(prompt);
    await this.waitForEnd(terminal, closing);
    return this.mainRequests(before);
  }

  async exit(terminal: Terminal): Promise<void> {
    await terminal.type('/exit');
    await terminal.waitForExit();
    await this.waitForOrphans();
  }

  /** Kills the client once the `sleep` that a step has started is in its transcript, and then ends that too. */
  async killDuring(terminal: Terminal, sleep: string): Promise<void> {
    const sleepers = () => this.processes(/^(?:\/bin\/)?sleep/);
    await until(
      () => sleepers().length > 0,
      () => terminal.screen(),
    );
    // A client writes its messages a while after the fact. Claude Code's note that a call has started comes sooner.
    const isMessage = (line: string) => line.includes(sleep) && !line.includes('"call-started"');
    const hasMessage = (name: string) => readFileSync(join(this.transcripts, name), 'utf8').split('\n').some(isMessage);
    await until(
      () => existsSync(this.transcripts) && filesHolding(this.transcripts, sleep).some(hasMessage),
      () => `No transcript has ${sleep}`,
    );
    process.kill(terminal.pid, 'SIGKILL');
    await terminal.waitForExit();
    // The client's own end may have taken some with it.
    spawnSync('kill', sleepers().map(String));
  }

  /** An engine finishes what it was asked after its client has gone. */
  async waitForOrphans(): Promise<void> {
    const parentOf = (pid: number) => Number(/^PPid:\s*(\d+)/m.exec(factOf(pid, 'status'))?.[1]);
    const orphans = () => this.engines().filter((pid) => !this.processes(/^/).includes(parentOf(pid)));
    await until(
      () => orphans().length === 0,
      () => 'An engine outlived its client.',
    );
  }

  /** Waits for the end of every client, and of every process of carryon's. */
  async waitUntilGone(): Promise<void> {
    await until(
      () => this.processes().length === 0,
      () => `Still running: ${this.processes().map((pid) => factOf(pid, 'cmdline'))}`,
    );
  }

  /** As `npm install -g` would. */
  putOnPath(name: string, program: string): void {
    symlinkSync(program, join(this.root, name));
    this.env.PATH += `:${this.root}`;
  }

  /** Runs the built CLI without holding up the scripted model, which a harness that it starts will call. */
  async carryonAsync(args: string[]): Promise<void> {
    const running = promisify(execFile)(process.execPath, [CLI, ...args], { cwd: this.project, env: this.env });
    running.child.stdin?.end();
    await running;
  }

  /** Runs the built CLI in a terminal, outside the project, as it starts a harness that needs one. */
  carryonInTerminal(args: string[]): Terminal {
    const socket = join(this.root, `tmux-${randomUUID().slice(0, 8)}`);
    const terminal = new Terminal(socket, this.env, { argv: [process.execPath, CLI, ...args], cwd: this.home });
    onTestFinished(() => terminal.close());
    return terminal;
  }

  mainRequests(from = 0): ModelRequest[] {
    return this.model.requests.slice(from).filter(({ kind }) => kind === 'main');
  }

  /** Ids of the running processes that have this scratch home and whose command line matches. Linux only. */
  processes(command = /claude|pi-coding-agent|carryon\.js/): number[] {
    return readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid) && factOf(pid, 'environ').includes(`HOME=${this.home}\0`))
      .filter((pid) => command.test(factOf(pid, 'cmdline')) && !factOf(pid, 'comm').startsWith('tmux'))
      .map(Number);
  }

  /** Those that fallback hooks have left running for the next hook. */
  hookEngines(): number[] {
    return this.processes(/carryon\.js\0hook-engine/);
  }

  engines(): number[] {
    return this.processes(/carryon\.js\0serve/);
  }
}
