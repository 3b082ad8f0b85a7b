import { execFile, execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { type ModelRequest, type ModelServer, type Step, startModelServer } from '@carryon/testkit';
import { onTestFinished } from 'vitest';
import { CLI } from '../../test-support/scratch.ts';
import { Client } from './client.ts';
import { Terminal, until } from './terminal.ts';

export const CLAUDE =
  process.env.CLAUDE_BIN ?? fileURLToPath(new URL('../clients/node_modules/.bin/claude', import.meta.url));
const API_KEY = 'made-up-key-for-the-scripted-model-000';
const PERMISSIONS = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Read,Edit,Write'];

export type Mode = 'mod' | 'hooks';

/** The real Claude Code client, in a scratch home, against a scripted model. */
export class Claude extends Client {
  #terminals = 0;

  private constructor(model: ModelServer) {
    super(model);
    Object.assign(this.env, {
      SHELL: '/bin/bash',
      TERM: 'xterm-256color',
      ANTHROPIC_API_KEY: API_KEY,
      ANTHROPIC_BASE_URL: model.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      // By default an exit waits 1.5 s for its hooks, which a busy machine may need just to start one.
      CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS: '20000',
    });
    const onboarded = {
      hasCompletedOnboarding: true,
      theme: 'dark',
      customApiKeyResponses: { approved: [API_KEY.slice(-20)], rejected: [] },
      projects: { [this.project]: { hasTrustDialogAccepted: true } },
    };
    this.write(join(this.claudeDir, '.claude.json'), JSON.stringify(onboarded));
    this.initRepository();
  }

  /** With a `mode`, carryon is installed to run that way. */
  static async create(mode?: Mode): Promise<Claude> {
    const model = await startModelServer();
    onTestFinished(() => model.close());
    const claude = new Claude(model);
    if (mode) claude.json(['install', 'claude', '--yes', ...(mode === 'hooks' ? ['--no-mod'] : [])]);
    return claude;
  }

  protected get transcripts(): string {
    return join(this.claudeDir, 'projects');
  }

  /** Runs `claude` with these arguments to its end. */
  async run(...args: string[]): Promise<string> {
    const running = promisify(execFile)(CLAUDE, args, { cwd: this.project, env: this.env, timeout: 120_000 });
    running.child.stdin?.end();
    return (await running).stdout;
  }

  /** One headless turn. Returns the requests of its main conversation. */
  async headless(prompt: string, steps: Step[] = [], args = PERMISSIONS): Promise<ModelRequest[]> {
    const before = this.model.requests.length;
    this.model.script(steps);
    await this.run('-p', prompt, ...args);
    await this.waitForOrphans();
    return this.mainRequests(before);
  }

  /** Starts an interactive client and waits for its prompt. */
  async open(
    args: string[] = [],
    { permissions = PERMISSIONS, columns = 140, asOrdinaryUser = false } = {},
  ): Promise<Terminal> {
    const socket = join(this.root, `tmux-${this.#terminals++}`);
    const terminal = new Terminal(socket, this.env, {
      argv: [...(asOrdinaryUser ? this.#handToNobody() : [CLAUDE]), ...args, ...permissions],
      cwd: this.project,
      columns,
    });
    onTestFinished(() => terminal.close());
    await terminal.waitFor(/❯[\s\S]*(?:shift\+tab|for shortcuts)/);
    return terminal;
  }

  /** When the tests run as root: gives the scratch folder to the user nobody, and returns the client's command as that user. */
  #handToNobody(): string[] {
    if (process.getuid?.() !== 0) return [CLAUDE];
    // That user may not be able to read the checkout, so it gets copies of the client and the CLI.
    const [client, cli] = [join(this.root, 'claude'), join(this.root, 'cli')];
    cpSync(CLAUDE, client, { dereference: true });
    for (const part of ['bin', 'dist', 'package.json'])
      cpSync(join(CLI, '../..', part), join(cli, part), { recursive: true });
    const needed = [
      'better-sqlite3/package.json',
      'better-sqlite3/lib',
      'better-sqlite3/build/Release/better_sqlite3.node',
      'bindings',
      'file-uri-to-path',
    ];
    for (const part of needed)
      cpSync(join(CLI, '../../../../node_modules', part), join(cli, 'node_modules', part), { recursive: true });
    execFileSync(process.execPath, [join(cli, 'bin/carryon.js'), 'install', 'claude', '--yes'], { env: this.env });
    execFileSync('chown', ['-R', '65534:65534', this.root]);
    return ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups', client];
  }

  async waitForEnd(terminal: Terminal, closing: string): Promise<void> {
    await terminal.waitFor(new RegExp(`${closing}[\\s\\S]*· done`));
  }

  async clear(terminal: Terminal): Promise<void> {
    await terminal.type('/clear');
    await until(
      () => !/Turn \d+ is over/.test(terminal.screen()),
      () => terminal.screen(),
    );
  }

  /** A step that writes a file in the project. */
  writes(path: string, content = 'text\n'): Step {
    return { calls: [{ tool: 'Write', input: { file_path: join(this.project, path), content } }] };
  }
}

/** The batons and briefs in a request. */
export function injections(request: ModelRequest | undefined): string[] {
  return request?.text.match(/<carryon-history>\n[\s\S]*?<\/carryon-history>/g) ?? [];
}
