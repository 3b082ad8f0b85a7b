import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { ModelRequest, ModelServer, Step } from '@carryon/testkit';
import { CLI, Scratch } from '../../test-support/scratch.ts';
import type { Terminal } from './terminal.ts';

/** A real harness in a scratch home, against a scripted model. */
export abstract class Client extends Scratch {
  #turns = 0;

  protected constructor(readonly model: ModelServer) {
    super();
  }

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

  mainRequests(from = 0): ModelRequest[] {
    return this.model.requests.slice(from).filter(({ kind }) => kind === 'main');
  }

  /** Ids of the running processes that have this scratch home and whose command line matches. Linux only. */
  processes(command = /claude|pi-coding-agent|carryon\.js/): number[] {
    const read = (pid: string, name: string) => {
      try {
        return readFileSync(`/proc/${pid}/${name}`, 'utf8');
      } catch {
        return '';
      }
    };
    return readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid) && read(pid, 'environ').includes(`HOME=${this.home}\0`))
      .filter((pid) => command.test(read(pid, 'cmdline')) && !read(pid, 'comm').startsWith('tmux'))
      .map(Number);
  }

  engines(): number[] {
    return this.processes(/carryon\.js\0serve/);
  }
}
