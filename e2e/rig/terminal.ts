import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** Longer than a busy client takes to act on a key, which would otherwise be pressed twice. */
const REPEAT_MS = 3000;

/** Waits until `check` returns something, and returns that. `explain` says what was there instead. */
export async function until<T>(check: () => T, explain: () => string): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 40_000; Date.now() < deadline; await sleep(50)) {
    const result = check();
    if (result) return result;
  }
  throw new Error(`Timed out. ${explain()}`);
}

/** A program under tmux, on a private server, driven as a person would. */
export class Terminal {
  readonly pid: number;

  constructor(
    private readonly socket: string,
    private readonly env: Record<string, string>,
    { argv, cwd, columns = 140 }: { argv: string[]; cwd: string; columns?: number },
  ) {
    this.tmux(
      'new-session',
      '-d',
      '-x',
      String(columns),
      '-y',
      '60',
      '-c',
      cwd,
      ...argv,
      ';',
      'set',
      'remain-on-exit',
      'on',
    );
    this.pid = Number(this.tmux('display', '-p', '#{pane_pid}'));
  }

  private tmux(...args: string[]): string {
    return execFileSync('tmux', ['-S', this.socket, '-f', '/dev/null', ...args], { env: this.env, encoding: 'utf8' });
  }

  screen(): string {
    return this.tmux('capture-pane', '-p', '-J').replace(/\s*\n/g, '\n');
  }

  async waitFor(text: string | RegExp): Promise<void> {
    const isShown = () => (typeof text === 'string' ? this.screen().includes(text) : text.test(this.screen()));
    await until(isShown, () => `The screen never showed ${text}:\n${this.screen()}`);
  }

  async type(text: string): Promise<void> {
    // Keys that arrive together with the text are taken as part of a paste, so wait until it has been drawn.
    const count = () => this.screen().replace(/[\s│]/g, '').split(text.replace(/^!|\s/g, '')).length;
    const before = count();
    this.tmux('send-keys', '-l', text);
    for (let tries = 0; tries < 100 && count() <= before; tries++) await sleep(50);
    await sleep(300);
    await this.press('Enter');
  }

  async press(key: string): Promise<void> {
    this.tmux('send-keys', key);
    await sleep(200);
  }

  /** Answers the dialog that shows `text`. A dialog ignores keys for a moment after it opens, so it may take several. */
  async answer(text: string, key: string | ((screen: string) => string) = 'Enter'): Promise<void> {
    await this.waitFor(text);
    let pressedAt = 0;
    await until(
      () => {
        const screen = this.screen();
        if (!screen.includes(text)) return true;
        if (Date.now() - pressedAt < REPEAT_MS) return false;
        this.tmux('send-keys', typeof key === 'string' ? key : key(screen));
        pressedAt = Date.now();
        return false;
      },
      () => `No key answered ${text}:\n${this.screen()}`,
    );
  }

  async waitForExit(): Promise<void> {
    await until(
      () => this.tmux('display', '-p', '#{pane_dead}').trim() === '1',
      () => this.screen(),
    );
  }

  close(): void {
    this.tmux('kill-server');
  }
}
