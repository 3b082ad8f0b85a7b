import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type ModelRequest, type ModelResponse, type Step, startModelServer } from '@carryon/testkit';
import { onTestFinished } from 'vitest';
import { Client } from './client.ts';
import { call } from './steps.ts';
import { Terminal, until } from './terminal.ts';

const installed = (path: string) => fileURLToPath(new URL(`../clients/node_modules/${path}`, import.meta.url));
const BUN = installed('.bin/bun');
const OMP = process.env.OMP_CLI ?? installed('@oh-my-pi/pi-coding-agent/dist/cli.js');

export interface OmpOptions {
  /** Added to omp's config.yml. */
  config?: object;
  seesImages?: boolean;
  thinks?: boolean;
  /** The model's provider offers to compact, which omp's `remote` method takes up. */
  compactsItself?: boolean;
  install?: boolean;
  /** Another client, whose home and project this one shares. */
  beside?: Client;
}

type Frame = { type: string; id?: string } & Record<string, unknown>;

/** omp ignores Enter until it has started, and a list of completions takes the first one. */
class OmpTerminal extends Terminal {
  override async type(text: string): Promise<void> {
    await super.type(text);
    const isUnsent = () => this.screen().includes(`╰─ ${text.slice(0, 20)}`) && !this.screen().includes('Pane is dead');
    for (let tries = 0; tries < 100 && isUnsent(); tries++) await this.press('Enter');
  }
}

/** The real omp under Bun, in a scratch home, against a scripted model. */
export class Omp extends Client {
  #terminals = 0;

  static async create(options: OmpOptions = {}): Promise<Omp> {
    const { install = true, beside } = options;
    const model = await startModelServer();
    onTestFinished(() => model.close());
    const omp = new Omp(model);
    if (beside) omp.moveInWith(beside);
    else omp.initRepository();
    omp.#setUp(options);
    if (install) omp.json(['install', 'omp', '--yes']);
    return omp;
  }

  /** JSON is valid YAML. The rest of the config keeps omp from looking for local model servers, or for updates. */
  #setUp({ config, seesImages, thinks: reasoning, compactsItself }: OmpOptions): void {
    const input = seesImages ? ['text', 'image'] : ['text'];
    // omp tells by a model's id whether it can.
    const id = compactsItself ? 'claude-opus-4-6' : 'scripted-1';
    const traits = { input, reasoning, remoteCompaction: { enabled: compactsItself } };
    const models = [{ id, name: 'Scripted', contextWindow: 200_000, maxTokens: 8192, ...traits }];
    const scripted = { baseUrl: this.model.url, api: 'anthropic-messages', auth: 'apiKey', apiKey: 'made-up', models };
    this.write(join(this.agentDir, 'models.yml'), JSON.stringify({ providers: { scripted } }));
    const settings = {
      modelRoles: { default: `scripted/${id}`, smol: `scripted/${id}` },
      disabledProviders: ['ollama', 'llama.cpp', 'lm-studio'],
      startup: { quiet: true, checkUpdate: false, setupWizard: false },
      marketplace: { autoUpdate: 'off' },
      lsp: { enabled: false },
      async: { enabled: false },
      ...config,
    };
    this.write(join(this.agentDir, 'config.yml'), JSON.stringify(settings));
    const bin = join(this.root, 'omp-bin');
    mkdirSync(bin);
    symlinkSync(BUN, join(bin, 'bun'));
    symlinkSync(OMP, join(bin, 'omp'));
    const { PATH } = this.env;
    Object.assign(this.env, { PATH: `${PATH}:${bin}`, SHELL: '/bin/bash', TERM: 'xterm-256color' });
    this.env.AWS_EC2_METADATA_DISABLED = 'true';
  }

  protected get transcripts(): string {
    return join(this.agentDir, 'sessions');
  }

  get agentDir(): string {
    return join(this.home, '.omp', 'agent');
  }

  /** Runs `omp` with these arguments to its end. */
  async run(...args: string[]): Promise<{ stdout: string; stderr: string }> {
    const running = promisify(execFile)(BUN, [OMP, ...args], { cwd: this.project, env: this.env, timeout: 120_000 });
    running.child.stdin?.end();
    return running;
  }

  /** One headless turn. Returns the requests of its main conversation. */
  async headless(prompt: string, steps: Step[] = [], args: string[] = []): Promise<ModelRequest[]> {
    const before = this.model.requests.length;
    this.model.script(steps);
    await this.run(...args, '-p', prompt);
    await this.waitForOrphans();
    return this.mainRequests(before);
  }

  /** Starts omp in a terminal, and waits until it takes input. */
  async open(args: string[] = [], { columns = 140 } = {}): Promise<Terminal> {
    const socket = join(this.root, `omp-tmux-${this.#terminals++}`);
    const terminal = new OmpTerminal(socket, this.env, { argv: [BUN, OMP, ...args], cwd: this.project, columns });
    onTestFinished(() => terminal.close());
    await terminal.waitFor(/Scripted.*\n╰─/);
    return terminal;
  }

  async waitForEnd(terminal: Terminal, closing: string): Promise<void> {
    await until(
      () => terminal.screen().includes(closing) && !/Working…|⟦esc⟧/.test(terminal.screen()),
      () => `The turn never ended with "${closing}":\n${terminal.screen()}`,
    );
  }

  /** Starts omp as an editor would, in its RPC mode. */
  async connect(...args: string[]) {
    const child = spawn(BUN, [OMP, '--mode', 'rpc', ...args], { cwd: this.project, env: this.env });
    const closed = once(child, 'close');
    onTestFinished(() => void child.kill('SIGKILL'));
    const frames: Frame[] = [];
    createInterface({ input: child.stdout }).on(
      'line',
      (line) => line.startsWith('{') && frames.push(JSON.parse(line)),
    );
    const frame = (isWanted: (frame: Frame) => boolean, from = 0) =>
      until(
        () => frames.slice(from).find(isWanted),
        () => `${JSON.stringify(frames.slice(-3))} ${child.stderr.read() ?? ''}`,
      );
    await frame(({ type }) => type === 'ready');

    const send = async (type: string, fields: object = {}) => {
      const id = `request ${frames.length}`;
      child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
      const response = await frame((each) => each.type === 'response' && each.id === id);
      if (!response.success) throw new Error(`omp refused ${type}: ${response.error}`);
      return response;
    };
    return {
      send,
      /** Sends a prompt and plays `steps` to the end of the turn. Returns the requests of its main conversation. */
      turn: async (message: string, steps: Step[] = []) => {
        const [requests, from] = [this.model.requests.length, frames.length];
        this.model.script(steps);
        await send('prompt', { message });
        await frame(({ type, isTerminal }) => type === 'agent_end' && isTerminal !== false, from);
        return this.mainRequests(requests);
      },
      notices: () => frames.filter(({ method }) => method === 'notify').map(({ message }) => message),
      close: async () => {
        child.stdin.end();
        await closed;
        await this.waitForOrphans();
      },
    };
  }

  /** The paths of the session files, the oldest first. */
  sessionFiles(): string[] {
    const folder = this.transcripts;
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.jsonl'));
    return names.sort().map((name) => join(folder, name));
  }

  /** The entry of a prompt in the latest main session. */
  entryOf(prompt: string): { id: string; parentId: string } {
    const file = this.sessionFiles().findLast((path) => dirname(dirname(path)).endsWith('sessions')) ?? '';
    const lines = readFileSync(file, 'utf8').split('\n');
    return JSON.parse(lines.find((line) => line.includes('"role":"user"') && line.includes(prompt)) ?? '');
  }
}

export const write = (path: string, content = 'text\n', more?: ModelResponse) => call('write', { path, content }, more);
export const read = (path: string) => call('read', { path });
export const shell = (command: string, more?: ModelResponse) => call('bash', { command }, more);

/** The text of the newest tool result in a request. */
export function lastResult({ body }: ModelRequest): string {
  type Block = { type: string; content: string | { text?: string }[] };
  const blocks = (body.messages as { content: Block[] }[]).flatMap(({ content }) => content);
  const { content = '' } = blocks.findLast(({ type }) => type === 'tool_result') ?? {};
  return typeof content === 'string' ? content : content.map(({ text }) => text).join('\n');
}

/** A step that replaces one line of the file that was just read or edited with what `change` makes of it. */
export function editLine(number: number, change: (line: string) => string): Step {
  return (request) => {
    const shown = lastResult(request);
    const [header] = /^\[.*#\w{4}\]/m.exec(shown) ?? [];
    const [, line = 'NOT SEEN'] = new RegExp(`^${number}:(.*)`, 'm').exec(shown) ?? [];
    return call('edit', { input: `${header}\nPUT ${number}.=${number}:\n+${change(line)}\n` });
  };
}
