/** For tests that run on Windows' Node, where vitest does not. run.sh has installed carryon in C:\npm. */
import assert from 'node:assert/strict';
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Transcript } from '../../test-support/transcript.ts';

export const CLI = 'C:\\npm\\node_modules\\carryon\\bin\\carryon.js';
const NODE_FOLDER = dirname(process.execPath);

interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
}

export async function until<T>(condition: () => T): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const value = condition();
    if (value) return value;
  }
  throw new Error(`It never came true: ${condition}`);
}

/** A user with a space and an accent in their name, a project on another drive, and no git, Git Bash or PowerShell. */
export class Machine {
  readonly home = mkdtempSync("C:\\users\\José O'Neil ");
  readonly project = join(mkdtempSync('D:\\Work '), 'Shop');
  readonly data = join(this.home, 'AppData/Local/carryon/Data');
  readonly plugin = join(this.home, '.claude/skills/carryon');
  /** Where npm puts commands. */
  readonly commands = join(this.home, 'AppData/Roaming/npm');
  readonly env: NodeJS.ProcessEnv = {
    Path: ['C:\\windows\\system32', NODE_FOLDER, this.commands].join(';'),
    PATHEXT: '.COM;.EXE;.BAT;.CMD',
    SystemRoot: 'C:\\windows',
    ComSpec: 'C:\\windows\\system32\\cmd.exe',
    USERPROFILE: this.home,
    APPDATA: join(this.home, 'AppData/Roaming'),
    LOCALAPPDATA: join(this.home, 'AppData/Local'),
    TEMP: join(this.home, 'Temp'),
    CARRYON_HOOK_IDLE_SECONDS: '0',
  };

  constructor(private readonly test: TestContext) {
    for (const folder of [this.project, this.commands, join(this.home, 'Temp')]) mkdirSync(folder, { recursive: true });
  }

  /** Writes a file, by default inside the project, and returns its path. */
  write(path: string, content: string): string {
    const full = resolve(this.project, path);
    mkdirSync(dirname(full), { recursive: true });
    writeFileSync(full, content);
    return full;
  }

  read(path: string): string {
    return readFileSync(resolve(this.project, path), 'utf8');
  }

  /** A session of Claude Code's, whose transcript `write` fills. `fields` are what each of its hooks is told. */
  session(write: (transcript: Transcript) => unknown = () => {}, cwd = this.project) {
    const transcript = new Transcript(undefined, { cwd });
    write(transcript);
    const path = transcript.save(join(this.home, '.claude/projects/shop', `${transcript.sessionId}.jsonl`));
    return { id: transcript.sessionId, fields: { session_id: transcript.sessionId, transcript_path: path, cwd } };
  }

  /** Has npm's own code write the `.cmd` for a script. */
  async putOnPath(name: string, script: string): Promise<void> {
    const writeShims = createRequire(join(NODE_FOLDER, 'node_modules/npm/index.js'))('cmd-shim');
    await writeShims(script, join(this.commands, name));
  }

  /** Stands for a harness's process. */
  startHarness(): ChildProcess {
    const child = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
    this.test.after(() => child.kill());
    return child;
  }

  async run(program: string, args: string[], { cwd = this.project, env, input }: RunOptions = {}) {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env } });
    child.stdin.end(input);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { status, stdout, stderr };
  }

  /** What a line that is typed at cmd's prompt prints. */
  cmd(line: string): string {
    const options = { cwd: this.project, env: this.env, shell: true, encoding: 'utf8' } as const;
    const { stdout, stderr } = spawnSync(line, options);
    return stdout + stderr;
  }

  carryon(args: string[], options?: RunOptions) {
    return this.run(process.execPath, [CLI, ...args], options);
  }

  /** Runs the CLI with `--json`, and fails if it does. */
  async json(args: string[], options?: RunOptions) {
    const { status, stdout, stderr } = await this.carryon([...args, '--json'], options);
    assert.equal(status, 0, `carryon ${args.join(' ')}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  /** Runs the installed plugin's hook as Claude Code does one that has `args`, and gives its answer. */
  async claudeHook(harness: ChildProcess, event: string, fields: object, env?: NodeJS.ProcessEnv) {
    const [{ command, args }] = JSON.parse(this.read(join(this.plugin, 'hooks/hooks.json'))).hooks[event][0].hooks;
    const words = args.map((word: string) => word.replace(/\$\{CLAUDE_PLUGIN_ROOT\}/, () => this.plugin));
    const { status, stdout, stderr } = await this.run(command, words, {
      env: { CLAUDE_PID: String(harness.pid), CLAUDE_PROJECT_DIR: this.project, ...env },
      input: JSON.stringify({ hook_event_name: event, ...fields }),
    });
    assert.deepEqual([status, stderr], [0, '']);
    return JSON.parse(stdout || '{}');
  }
}
