import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPlaceholders } from '@carryon/shield';
import { expect, onTestFinished, vi } from 'vitest';
import { Transcript } from '../../test-support/transcript.ts';
import type { Running, World } from './world.ts';

export const eventually = <T>(check: () => T) => vi.waitFor(check, { timeout: 30_000, interval: 25 });

/** The engines of this home that say they are listening. */
export function listeners({ carryonHome }: Pick<World, 'carryonHome'>): { pid: number; address: string }[] {
  const folder = join(carryonHome, 'engines');
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    try {
      return JSON.parse(readFileSync(join(folder, name), 'utf8')).listening ?? [];
    } catch {
      return [];
    }
  });
}

/** Empty for a process that has ended. Linux only. */
export function commandOf(pid: number): string {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

/** The ids of all hooks' engines that run in this world, whatever their records say. */
export function engineProcesses({ root }: World): number[] {
  const isEngine = (command: string) => command.includes('\0hook-engine\0') && command.includes(root);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => isEngine(commandOf(pid)));
}

/** A session as a harness with command hooks runs one: a process for each event. */
export class HookedSession {
  readonly transcript: Transcript;
  readonly id: string;

  constructor(
    private readonly world: World,
    private readonly env: Record<string, string> = {},
  ) {
    this.transcript = new Transcript(undefined, { cwd: world.project });
    this.id = this.transcript.sessionId;
    delete world.env.CARRYON_HOOK_IDLE_SECONDS;
    onTestFinished(async () => {
      for (const pid of engineProcesses(world)) spawnSync('kill', ['-TERM', String(pid)]);
      await eventually(() => expect(engineProcesses(world)).toEqual([]));
    });
  }

  get #path(): string {
    return join(this.world.transcripts, `${this.id}.jsonl`);
  }

  begin(name: string, fields: object = {}, env: Record<string, string> = {}): Running {
    const running = this.world.start(['hook', 'claude'], { ...this.env, ...env });
    const session = { session_id: this.id, transcript_path: this.#path, cwd: this.world.project };
    running.child.stdin.end(JSON.stringify({ hook_event_name: name, ...session, ...fields }));
    return running;
  }

  /** What the hook printed. It must succeed. */
  async hook(...args: Parameters<HookedSession['begin']>): Promise<string> {
    const { status, stdout, stderr } = await this.begin(...args).ended;
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    return stdout;
  }

  /** Starts it, and returns the engine that this leaves. */
  async start() {
    const before = listeners(this.world);
    await this.hook('SessionStart', { source: 'startup' });
    return this.newEngine(...before);
  }

  /** Waits for an engine that is none of these. */
  newEngine(...known: { pid: number }[]) {
    return eventually(() => {
      const engine = listeners(this.world).find(({ pid }) => !known.some((other) => other.pid === pid));
      if (!engine) throw new Error('No new engine is listening.');
      return engine;
    });
  }

  /** Has a tool show a secret, which must be masked. Returns its placeholder. */
  async reveal(secret = this.world.secret(), env: Record<string, string> = {}): Promise<string> {
    const printed = await this.hook('PostToolUse', { tool_name: 'Bash', tool_response: `It is ${secret}` }, env);
    const [placeholder] = findPlaceholders(JSON.parse(printed).hookSpecificOutput?.updatedToolOutput ?? '');
    if (!placeholder) throw new Error('A secret was not masked.');
    return placeholder;
  }

  /** Ends a turn of four events. */
  turn(): Promise<string> {
    this.world.converse(this.transcript, 1).save(this.#path);
    return this.hook('Stop');
  }

  end(reason = 'exit'): Promise<string> {
    return this.hook('SessionEnd', { reason });
  }
}
