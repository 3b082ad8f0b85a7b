import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import {
  type ModelRequest,
  type ModelResponse,
  type ModelServer,
  type Step,
  startGeminiServer,
} from '@carryon/testkit';
import { onTestFinished } from 'vitest';
import { CLI } from '../../test-support/scratch.ts';
import { Client } from './client.ts';
import { call } from './steps.ts';
import { Terminal, until } from './terminal.ts';

const GEMINI =
  process.env.GEMINI_BIN ??
  fileURLToPath(new URL('../clients/node_modules/@google/gemini-cli/bundle/gemini.js', import.meta.url));
const YOLO = ['--approval-mode', 'yolo'];

export const shell = (command: string, more?: ModelResponse) => call('run_shell_command', { command }, more);
export const replace = (file_path: string, old_string: string, new_string: string) =>
  call('replace', { file_path, instruction: 'An edit', old_string, new_string });
/** The calls of several steps as one response, which Gemini CLI runs side by side. */
export const together = (...steps: ModelResponse[]) => ({ calls: steps.flatMap(({ calls = [] }) => calls) });

/** What hooks have added to a request, as it was before Gemini CLI escaped it. */
export function injections(request: ModelRequest | undefined): string[] {
  const added = [...(request?.text ?? '').matchAll(/<hook_context>(.*?)<\/hook_context>/gs)];
  return added.map(([, text = '']) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>'));
}

/** The real Gemini CLI, in a scratch home, against a scripted model. */
export class Gemini extends Client {
  readonly geminiHome = join(this.home, '.gemini');
  #terminals = 0;

  private constructor(model: ModelServer, settings: object) {
    super(model);
    Object.assign(this.env, {
      SHELL: '/bin/bash',
      TERM: 'xterm-256color',
      GEMINI_API_KEY: 'made-up-key-for-the-scripted-model',
      GOOGLE_GEMINI_BASE_URL: model.url,
      // Otherwise it starts a copy of itself, and killing the first would leave that running.
      GEMINI_CLI_NO_RELAUNCH: '1',
    });
    const usual = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    };
    this.write(join(this.geminiHome, 'settings.json'), JSON.stringify({ ...usual, ...settings }));
    this.write(join(this.geminiHome, 'trustedFolders.json'), JSON.stringify({ [this.project]: 'TRUST_FOLDER' }));
    this.initRepository();
  }

  /** `settings` are more of the user's. */
  static async create({ install = true, settings = {} } = {}): Promise<Gemini> {
    const model = await startGeminiServer();
    onTestFinished(() => model.close());
    const gemini = new Gemini(model, settings);
    gemini.putOnPath('gemini', GEMINI);
    gemini.putOnPath('carryon', CLI);
    if (install) gemini.json(['install', 'gemini', '--yes']);
    return gemini;
  }

  protected get transcripts(): string {
    return join(this.geminiHome, 'tmp');
  }

  /**
   * One turn of `gemini -p`, with every call allowed. `program` is what starts it. Returns the requests of its main
   * conversation.
   */
  async headless(prompt: string, steps: Step[] = [], program = [GEMINI]): Promise<ModelRequest[]> {
    const before = this.model.requests.length;
    this.model.script(steps);
    const options = { cwd: this.project, env: this.env, timeout: 120_000 };
    const running = promisify(execFile)(process.execPath, [...program, ...YOLO, '-p', prompt], options);
    running.child.stdin?.end();
    await running;
    return this.mainRequests(before);
  }

  /** Starts an interactive client, with every call allowed, and waits for its prompt. */
  async open(program = [GEMINI]): Promise<Terminal> {
    const socket = join(this.root, `tmux-gemini-${this.#terminals++}`);
    const argv = [process.execPath, ...program, ...YOLO];
    const terminal = new Terminal(socket, this.env, { argv, cwd: this.project });
    onTestFinished(() => terminal.close());
    await this.waitForEnd(terminal, 'Type your message');
    return terminal;
  }

  async waitForEnd(terminal: Terminal, closing: string | RegExp): Promise<void> {
    await terminal.waitFor(closing);
    await until(
      () => !/esc to cancel|Executing Hook|Compressing/i.test(terminal.screen()),
      () => terminal.screen(),
    );
  }

  /** Runs a command with `!`, until it has printed `last`. Only after a prompt: while starting up, it would be queued for good. */
  async shellEscape(terminal: Terminal, command: string, last: string): Promise<void> {
    await terminal.press('!');
    await terminal.waitFor(/shell mode/i);
    await terminal.type(command);
    await this.waitForEnd(terminal, last);
    await terminal.answer('Type your shell command', 'Escape');
  }

  async clear(terminal: Terminal): Promise<void> {
    await terminal.type('/clear');
    await until(
      () => !/Turn \d+ is over/.test(terminal.screen()),
      () => terminal.screen(),
    );
    await this.waitForEnd(terminal, 'Type your message');
  }

  override processes(command = /gemini|claude|carryon\.js/): number[] {
    return super.processes(command);
  }
}
