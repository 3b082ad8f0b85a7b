import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkSqliteStore, openSqliteStore } from '@carryon/backend-sqlite';
import type { Event, Handoff, Store } from '@carryon/core';
import { eventPages } from '@carryon/memory';
import { findPlaceholders } from '@carryon/shield';
import { openVault } from '@carryon/shield/vault';
import { expect, onTestFinished } from 'vitest';
import { OmpSession } from '../../test-support/omp-session.ts';
import { CLI, Scratch } from '../../test-support/scratch.ts';
import { filesHolding, madeUpToken } from '../../test-support/secrets.ts';
import { Transcript } from '../../test-support/transcript.ts';
import { Dice, range } from './dice.ts';

/** What an archive holds, by session. */
export type Contents = Record<string, { events: Event[]; handoff?: Handoff }>;

export interface Running {
  child: ChildProcessWithoutNullStreams;
  ended: Promise<{ status: number | null; signal: string | null; stdout: string; stderr: string }>;
}

/** A user's machine with secrets planted in its sessions, and the checks that must hold there after any fault. */
export class World extends Scratch {
  readonly dice = new Dice(expect.getState().currentTestName ?? '');
  readonly store = join(this.carryonHome, 'store.db');
  readonly transcripts = join(this.claudeDir, 'projects/any');
  /** The executable that {@link start} runs. */
  program = CLI;
  readonly #planted: string[] = [];
  /** All that carryon has printed, which includes all that it has given a harness to send to the model. */
  #output = '';

  constructor() {
    super();
    this.write('app.ts', 'export const one = 1;\n');
    this.initRepository();
    mkdirSync(this.carryonHome, { mode: 0o700 });
  }

  secret(): string {
    this.#planted.push(madeUpToken());
    return this.#planted.at(-1) ?? '';
  }

  /** Adds turns of four events, the first and about one in twenty of them with a secret. */
  converse<Session extends Transcript | OmpSession>(session: Session, turns: number): Session {
    const { dice } = this;
    for (const turn of range(turns)) {
      const output = `${dice.words(150)} ${turn === 0 || dice.below(20) === 0 ? this.secret() : ''}`;
      session.user(`Please ${dice.words(8)}`);
      session.tool(session instanceof Transcript ? 'Bash' : 'bash', { command: `make ${dice.words(1)}` }, output);
      session.reply(dice.words(30));
    }
    return session;
  }

  /** Saves the transcripts of past sessions, of each harness in turn, where `carryon ingest` finds them. */
  past(sessions: number, turns: number): string[] {
    return range(sessions).map((index) => {
      const place = { cwd: this.project };
      const session = this.converse(
        index % 2 ? new OmpSession(undefined, place) : new Transcript(undefined, place),
        turns,
      );
      const id = session instanceof Transcript ? session.sessionId : session.id;
      session.save(join(this.transcripts, `${id}.jsonl`));
      return id;
    });
  }

  /** Runs the built CLI while the test goes on. */
  start(args: string[], env: Record<string, string> = {}): Running {
    const child = spawn(process.execPath, [this.program, ...args], { cwd: this.project, env: { ...this.env, ...env } });
    onTestFinished(() => void child.kill('SIGKILL'));
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        printed[name] += text;
        this.#output += text;
      });
    }
    child.stdin.on('error', () => {});
    return { child, ended: once(child, 'close').then(([status, signal]) => ({ status, signal, ...printed })) };
  }

  startRecovery(): Running {
    return this.start(['doctor', '--fix']);
  }

  /** What a command prints with `--json`. It must succeed. */
  async run(args: string[], env?: Record<string, string>) {
    const { status, stdout, stderr } = await this.start([...args, '--json'], env).ended;
    expect(status, `carryon ${args.join(' ')}: ${stderr}`).toBe(0);
    return JSON.parse(stdout);
  }

  /** Returns a function that makes carryon's folder again as it is now. */
  remember(): () => void {
    const copy = join(this.root, 'remembered');
    cpSync(this.carryonHome, copy, { recursive: true });
    return () => {
      rmSync(this.carryonHome, { recursive: true });
      cpSync(copy, this.carryonHome, { recursive: true });
    };
  }

  /** The values in the vault by their placeholders. None may be there twice. */
  vault(home = this.carryonHome): Map<string, string> {
    const vault = openVault(join(home, 'vault'));
    const entries = vault.projects().flatMap((project) => vault.list(project));
    expect(new Set(entries.map(({ value }) => value)).size).toBe(entries.length);
    return new Map(entries.map(({ placeholder, value }) => [placeholder, value]));
  }

  /**
   * Checks that the store is sound, that no event is in it twice, that each of its placeholders can be restored, and
   * that no planted secret is in it, in any file of carryon's or in any output. Returns what it holds.
   */
  async inspect(home = this.carryonHome): Promise<Contents> {
    const leaks = () => [home, join(this.root, 'tmp')].flatMap((folder) => filesHolding(folder, 'ghp_'));
    await expect.poll(leaks, { timeout: 30_000 }).toEqual([]);
    const path = join(home, 'store.db');
    expect(checkSqliteStore(path)).toEqual([]);
    const store = existsSync(path) ? await openSqliteStore(path) : undefined;
    const contents = store ? await contentsOf(store).finally(() => store.close()) : {};

    const text = JSON.stringify(contents);
    expect(this.#planted.filter((secret) => text.includes(secret) || this.#output.includes(secret))).toEqual([]);
    const vault = this.vault(home);
    expect(findPlaceholders(text).filter((placeholder) => !vault.has(placeholder))).toEqual([]);
    return contents;
  }
}

async function contentsOf(store: Store): Promise<Contents> {
  const contents: Contents = {};
  for (const { id, events: count } of await store.sessions()) {
    const events: Event[] = [];
    for await (const page of eventPages(store, id)) events.push(...page);
    expect([events.length, new Set(events.map((event) => event.id)).size]).toEqual([count, count]);
    contents[id] = { events, handoff: await store.handoff(id) };
  }
  return contents;
}

/** Each session's events, in a form that is the same under any vault's key and quick to compare. */
export function eventsOf(contents: Contents): Record<string, string[]> {
  const plain = (event: Event) => JSON.stringify({ ...event, position: undefined }).replace(/_\w{8}\}\}/g, '}}');
  return Object.fromEntries(Object.entries(contents).map(([id, { events }]) => [id, events.map(plain)]));
}

/** Each session in `part` must be the start of the same session in `whole`. */
export function expectStartOf(part: Contents, whole: Contents): void {
  const all = eventsOf(whole);
  for (const [id, events] of Object.entries(eventsOf(part))) expect(events).toEqual(all[id]?.slice(0, events.length));
}
