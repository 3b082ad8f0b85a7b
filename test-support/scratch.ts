import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';

export const CLI = fileURLToPath(new URL('../apps/cli/bin/carryon.js', import.meta.url));

/** A folder that is removed when the test ends. Its name has a space and a non-ASCII letter, as users' do. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'carryon é-')));
  // A process that a session has left its last work to may still be writing there.
  const remove = () => vi.waitFor(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }), 8000);
  onTestFinished(() => (process.env.KEEP_SCRATCH ? undefined : remove()));
  return folder;
}

/** Windows has no fixed place for git and its shell, and little runs there without these. */
function windowsEnvironment(home: string, temp: string): Record<string, string> {
  const { PATH = '', PATHEXT = '', SystemRoot = '', ComSpec = '' } = process.env;
  return { PATH, PATHEXT, SystemRoot, ComSpec, USERPROFILE: home, TEMP: temp };
}

/** A home, a project folder and an environment built from nothing, so that no test touches the real user's files. */
export class Scratch {
  readonly root = scratchFolder();
  readonly home = join(this.root, 'home');
  readonly project = join(this.root, 'project');
  readonly claudeDir = join(this.home, '.claude');
  readonly carryonHome = join(this.home, 'carryon');
  readonly env: Record<string, string> = {
    PATH: [dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
    HOME: this.home,
    CLAUDE_CONFIG_DIR: this.claudeDir,
    CARRYON_HOME: this.carryonHome,
    TMPDIR: join(this.root, 'tmp'),
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    GIT_CONFIG_NOSYSTEM: '1',
    // So that no process is still at work once a hook has ended. The tests of the hooks' engine take this out.
    CARRYON_HOOK_IDLE_SECONDS: '0',
    ...(process.platform === 'win32' && windowsEnvironment(this.home, join(this.root, 'tmp'))),
  };

  constructor() {
    for (const folder of [this.home, this.project, join(this.root, 'tmp')]) mkdirSync(folder);
    this.write('../home/.gitconfig', '[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n');
  }

  /** Writes a file, by default inside the project, and returns its path. */
  write(path: string, content: string | Uint8Array): string {
    const full = resolve(this.project, path);
    mkdirSync(dirname(full), { recursive: true });
    writeFileSync(full, content);
    return full;
  }

  /** Puts programs that do nothing on the PATH. */
  addPrograms(...names: string[]): void {
    for (const name of names) chmodSync(this.write(join(this.root, 'bin', name), '#!/bin/sh\n'), 0o755);
    this.env.PATH += `:${join(this.root, 'bin')}`;
  }

  git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.project, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Makes the project a repository, with everything in it committed. */
  initRepository(): this {
    this.git('init');
    this.git('add', '-A');
    this.git('commit', '--allow-empty', '-m', `Start ${this.root}`);
    return this;
  }

  /** Gives this process that environment and no other, until the test ends. */
  enter(): this {
    for (const name of Object.keys({ ...process.env, ...this.env })) vi.stubEnv(name, this.env[name]);
    onTestFinished(() => void vi.unstubAllEnvs());
    return this;
  }

  /** Runs the built CLI. */
  carryon(args: string[], { cwd = this.project, env = {}, input = '' } = {}) {
    const options = { cwd, env: { ...this.env, ...env }, input, encoding: 'utf8', maxBuffer: 1 << 28 } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
    return { status, stdout, stderr };
  }

  /** Runs the built CLI with `--json`, and fails if it does. */
  json(args: string[], options?: Parameters<Scratch['carryon']>[1]) {
    const { status, stdout, stderr } = this.carryon([...args, '--json'], options);
    if (status !== 0) throw new Error(`carryon ${args.join(' ')} exited with ${status}: ${stderr}`);
    return JSON.parse(stdout);
  }
}
