import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import {
  type ModelRequest,
  type ModelResponse,
  type ModelServer,
  type Step,
  startResponsesServer,
} from '@carryon/testkit';
import { onTestFinished } from 'vitest';
import { filesHolding } from '../../test-support/secrets.ts';
import { Client } from './client.ts';
import { Terminal, until } from './terminal.ts';

const MACHINE = process.arch === 'arm64' ? 'aarch64' : 'x86_64';
const BINARY = `@openai/codex-linux-${process.arch}/vendor/${MACHINE}-unknown-linux-musl/bin/codex`;
/** The program itself. npm's `codex` is a script that starts it, and killing that would leave it running. */
const CODEX = process.env.CODEX_BIN ?? fileURLToPath(new URL(`../clients/node_modules/${BINARY}`, import.meta.url));

export interface CodexOptions {
  /** Installs carryon, and trusts its hooks as a user would. */
  install?: boolean;
  /** Only a provider named `OpenAI` is asked to compact by itself. */
  provider?: string;
  /** More of `config.toml`: top-level keys first, then tables. */
  config?: string;
  /** Another client, whose home and project this one shares. */
  beside?: Client;
}

/** A call in code mode, where the model writes JavaScript that calls the tools. */
export const script = (source: string, more: ModelResponse = {}): ModelResponse => ({
  calls: [{ tool: 'exec', input: source }],
  ...more,
});
export const inScript = (tool: string, input: object | string, more?: ModelResponse) =>
  script(`text(await tools.${tool}(${JSON.stringify(input)}))`, more);
export const shell = (cmd: string, options: object = {}) => inScript('exec_command', { cmd, ...options });
export const patch = (body: string) => inScript('apply_patch', `*** Begin Patch\n${body}\n*** End Patch\n`);

/** The real Codex CLI, in a scratch home, against a scripted model. */
export class Codex extends Client {
  #terminals = 0;

  private constructor(model: ModelServer, { provider = 'Scripted', config = '', beside }: CodexOptions) {
    super(model);
    if (beside) this.moveInWith(beside);
    else this.initRepository();
    Object.assign(this.env, {
      SHELL: '/bin/bash',
      TERM: 'xterm-256color',
      LANG: 'C.UTF-8',
      CODEX_HOME: this.codexHome,
      SCRIPTED_API_KEY: 'made-up-key-for-the-scripted-model',
    });
    // With analytics on and no network, Codex waits five seconds before it exits.
    // Codex's own sandbox needs namespaces, so only the test of sandboxes turns it on.
    const settings = `model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
${config}
[analytics]
enabled = false

[model_providers.scripted]
name = "${provider}"
base_url = "${model.url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects."${this.project}"]
trust_level = "trusted"
`;
    this.write(join(this.codexHome, 'config.toml'), settings);
  }

  get codexHome(): string {
    return join(this.home, '.codex');
  }

  static async create(options: CodexOptions = {}): Promise<Codex> {
    const model = await startResponsesServer();
    onTestFinished(() => model.close());
    const codex = new Codex(model, options);
    codex.putOnPath('codex', CODEX);
    if (options.install) {
      codex.json(['install', 'codex', '--yes']);
      await codex.trustHooks();
    }
    return codex;
  }

  protected get transcripts(): string {
    return join(this.codexHome, 'sessions');
  }

  /** Runs `codex` with these arguments to its end. */
  async run(...args: string[]): Promise<string> {
    const running = promisify(execFile)(CODEX, args, { cwd: this.project, env: this.env, timeout: 120_000 });
    running.child.stdin?.end();
    return (await running).stdout;
  }

  /** One turn of `codex exec`, with `args` before the prompt. Returns the requests of its main conversation. */
  async headless(prompt: string, steps: Step[] = [], args: string[] = []): Promise<ModelRequest[]> {
    const before = this.model.requests.length;
    this.model.script(steps);
    await this.run('exec', ...args, prompt);
    return this.mainRequests(before);
  }

  /**
   * Starts an interactive client and waits for its prompt. Without `--no-daemon`, Codex would first copy its 400 MB
   * into the scratch home. `program` is what starts it.
   */
  async open(args: string[] = [], program = [CODEX, '--no-daemon']): Promise<Terminal> {
    const socket = join(this.root, `tmux-codex-${this.#terminals++}`);
    const terminal = new Terminal(socket, this.env, { argv: [...program, ...args], cwd: this.project });
    onTestFinished(() => terminal.close());
    await terminal.waitFor(/default ·/);
    return terminal;
  }

  async waitForEnd(terminal: Terminal, closing: string): Promise<void> {
    await terminal.waitFor(closing);
    // The screen shows no work between the last words and the hooks that follow them. The rollout knows.
    const isComplete = () =>
      !closing.startsWith('Turn ') || filesHolding(this.transcripts, `"last_agent_message":"${closing}"`).length > 0;
    await until(
      () => isComplete() && !/esc to interrupt|Running .*hook/i.test(terminal.screen()),
      () => terminal.screen(),
    );
  }

  async clear(terminal: Terminal, command = '/clear'): Promise<void> {
    await terminal.type(command);
    if (command === '/new') await terminal.answer('Use current Git worktree');
    await until(
      () => !/Turn \d+ is over/.test(terminal.screen()) && terminal.screen().includes('default ·'),
      () => terminal.screen(),
    );
  }

  /** Gives `use` a client of `codex app-server`, which runs many threads in one process, as the background server does. */
  async withServer<Result>(use: (server: AppServer) => Promise<Result>): Promise<Result> {
    const child = spawn(CODEX, ['app-server'], { cwd: this.project, env: this.env, stdio: ['pipe', 'pipe', 'ignore'] });
    const exited = once(child, 'exit');
    const lines = createInterface({ input: child.stdout });
    const when = (matches: (message: { id?: number; method?: string }) => boolean) =>
      new Promise<{ result?: unknown; params?: unknown; error?: { message: string } }>((resolve) => {
        lines.on('line', function listener(line) {
          if (!matches(JSON.parse(line))) return;
          lines.off('line', listener);
          resolve(JSON.parse(line));
        });
      });
    let calls = 0;
    const server: AppServer = {
      async call<Answer>(method: string, params: object) {
        const id = ++calls;
        child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
        const { result, error } = await when((message) => message.id === id && !message.method);
        if (error) throw new Error(`${method}: ${error.message}`);
        return result as Answer;
      },
      next: async (method) => (await when((message) => message.method === method)).params,
    };
    try {
      await server.call('initialize', {
        clientInfo: { name: 'rig', version: '1' },
        capabilities: { experimentalApi: true },
      });
      return await use(server);
    } finally {
      child.stdin.end();
      await exited;
    }
  }

  /** What "Trust all" does in the terminal, for this scratch home. */
  trustHooks(): Promise<void> {
    return this.withServer(async ({ call }) => {
      type Listed = { data: { hooks: { key: string; currentHash: string }[] }[] };
      const { data } = await call<Listed>('hooks/list', { cwds: [this.project] });
      const hooks = data.flatMap((each) => each.hooks);
      const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
      await call('config/batchWrite', { edits: [{ keyPath: 'hooks.state', value, mergeStrategy: 'upsert' }] });
    });
  }

  override processes(command = /codex|claude|carryon\.js/): number[] {
    return super.processes(command);
  }
}

export interface AppServer {
  call<Answer>(method: string, params: object): Promise<Answer>;
  /** The parameters of the next notification of this kind. */
  next(method: string): Promise<unknown>;
}
