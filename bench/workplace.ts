import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { madeUpToken } from '../test-support/secrets.ts';
import { range } from './figure.ts';
import { CLI, environmentOf, measureNode } from './process.ts';

const SOURCE = fileURLToPath(new URL('../packages/engine/src', import.meta.url));
const RESULT_BYTES = 2000;

/** What is off by default and bears on a live session. */
const ALL_FEATURES = { guard: { commands: 'always', agents: true }, images: { shrink: 'always' } };

/** A scratch home with every feature on, and in it a repository with a `.env`. */
export class Workplace {
  readonly project: string;
  readonly env: ReturnType<typeof environmentOf>;
  readonly secrets = range(5).map(() => madeUpToken());
  readonly #source = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => readFileSync(join(SOURCE, name), 'utf8'))
    .join('');
  #texts = 0;

  constructor(readonly home: string) {
    this.project = join(home, 'project');
    this.env = environmentOf(home);
    this.write(join(this.env.CARRYON_HOME, 'config.json'), JSON.stringify(ALL_FEATURES));
    this.write('.env', this.secrets.map((secret, number) => `TOKEN_${number}=${secret}\n`).join(''));
    this.write('.gitignore', '.env\n');
    this.#git('init', '--initial-branch=main');
    this.commit();
  }

  /** Writes a file, by default inside the project, and returns its path. */
  write(path: string, text: string): string {
    const full = resolve(this.project, path);
    mkdirSync(dirname(full), { recursive: true });
    writeFileSync(full, text);
    return full;
  }

  commit(): void {
    this.#git('add', '-A');
    this.#git('-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', 'commit', '-m', 'Work');
  }

  carryon(args: string[], options?: Parameters<typeof measureNode>[2]) {
    return measureNode([CLI, ...args], this.home, { cwd: this.project, ...options });
  }

  /** 2 kB of TypeScript, never the same twice, so that no cache answers for it. */
  text(): string {
    const start = (++this.#texts * 7919) % (this.#source.length - RESULT_BYTES);
    return `// Part ${this.#texts}\n${this.#source.slice(start, start + RESULT_BYTES)}`;
  }

  #git(...args: string[]): void {
    execFileSync('git', args, { cwd: this.project, env: this.env, stdio: 'ignore' });
  }
}
