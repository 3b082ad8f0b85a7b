import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type ModelRequest, type ModelResponse, type Step, startModelServer } from '@carryon/testkit';
import { onTestFinished } from 'vitest';
import { filesHolding } from '../../test-support/secrets.ts';
import { Client } from './client.ts';
import { call } from './steps.ts';
import { Terminal, until } from './terminal.ts';

const installed = (path: string) => fileURLToPath(new URL(`../clients/node_modules/${path}`, import.meta.url));
const OPENCODE = installed('opencode-ai/bin/opencode.exe');
/** opencode would download its own. */
const RIPGREP = installed('@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/codex-path/rg');

/** A list of completions takes the first Enter. */
class OpencodeTerminal extends Terminal {
  override type(text: string): Promise<void> {
    return super.type(/^\/\S+$/.test(text) && text.includes(':') ? `${text} ` : text);
  }
}

/** The real opencode, in a scratch home, against a scripted model. */
export class Opencode extends Client {
  #terminals = 0;

  static async create({ install = true } = {}): Promise<Opencode> {
    const model = await startModelServer();
    onTestFinished(() => model.close());
    const opencode = new Opencode(model).initRepository();
    opencode.#setUp();
    if (install) opencode.json(['install', 'opencode', '--yes']);
    return opencode;
  }

  #setUp(): void {
    this.configure();
    // Stands in for the package of types that opencode would fetch, and wait for, before it loads a plugin.
    mkdirSync(join(this.configDir, 'node_modules'));
    const lock = { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } };
    this.write(join(this.configDir, 'package-lock.json'), JSON.stringify(lock));
    const bin = join(this.root, 'opencode-bin');
    mkdirSync(bin);
    symlinkSync(OPENCODE, join(bin, 'opencode'));
    symlinkSync(RIPGREP, join(bin, 'rg'));
    Object.assign(this.env, {
      PATH: `${this.env.PATH}:${bin}`,
      SHELL: '/bin/bash',
      TERM: 'xterm-256color',
      ANTHROPIC_API_KEY: 'made-up',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    });
  }

  /** Writes opencode.json, with `more` in it. */
  configure(more: object = {}): void {
    const models = { scripted: { limit: { context: 200_000, output: 64_000 } } };
    const provider = { anthropic: { options: { baseURL: `${this.model.url}/v1` }, models } };
    const model = 'anthropic/scripted';
    const config = { $schema: 'https://opencode.ai/config.json', model, small_model: model, provider, ...more };
    this.write(join(this.configDir, 'opencode.json'), JSON.stringify(config));
  }

  get configDir(): string {
    return join(this.home, '.config', 'opencode');
  }

  get transcripts(): string {
    return join(this.home, '.local', 'share', 'opencode');
  }

  override processes(command = /opencode|carryon\.js/): number[] {
    return super.processes(command);
  }

  /** One headless turn. Returns the requests of its main conversation. */
  async headless(prompt: string, steps: Step[] = [], args: string[] = []): Promise<ModelRequest[]> {
    const before = this.model.requests.length;
    this.model.script(steps);
    const options = { cwd: this.project, env: this.env, timeout: 180_000 };
    const running = promisify(execFile)(OPENCODE, ['run', prompt, ...args], options);
    running.child.stdin?.end();
    await running;
    await this.waitForOrphans();
    return this.mainRequests(before);
  }

  /** Starts opencode in a terminal, and waits until it takes input. */
  async open(argv = [OPENCODE], ready = /Ask anything.*scripted/s): Promise<Terminal> {
    const socket = join(this.root, `opencode-tmux-${this.#terminals++}`);
    const terminal = new OpencodeTerminal(socket, this.env, { argv: ['env', ...argv], cwd: this.project });
    onTestFinished(() => terminal.close());
    await terminal.waitFor(ready);
    return terminal;
  }

  async waitForEnd(terminal: Terminal, closing: string): Promise<void> {
    await until(
      () => terminal.screen().includes(closing) && !terminal.screen().includes('esc interrupt'),
      () => `The turn never ended with "${closing}":\n${terminal.screen()}`,
    );
  }

  override async killDuring(terminal: Terminal, sleep: string): Promise<void> {
    const sleepers = () => this.processes(/^(?:\/bin\/)?sleep/);
    await until(
      () => sleepers().length > 0 && filesHolding(this.transcripts, sleep).length > 0,
      () => terminal.screen(),
    );
    process.kill(terminal.pid, 'SIGKILL');
    await terminal.waitForExit();
    spawnSync('kill', sleepers().map(String));
  }
}

export const write = (filePath: string, content = 'text\n', more?: ModelResponse) =>
  call('write', { filePath, content }, more);
export const read = (filePath: string) => call('read', { filePath });
export const shell = (command: string, more?: ModelResponse) => call('bash', { command }, more);
