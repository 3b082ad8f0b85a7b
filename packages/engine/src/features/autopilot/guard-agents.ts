import { existsSync, mkdirSync, readdirSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { conflictOf, isStale, writersAmong } from '@carryon/autopilot/internal';
import type { HostEvent, HostEventOf, ProcessId } from '@carryon/core';
import { replaceFile } from '@carryon/memory/internal';
import { fileNameFor, readSmallFile } from '../../system/files.ts';
import type { Home } from '../../system/home.ts';
import { isAlive, isSameProcess } from '../../system/processes.ts';

interface Entry {
  call: string;
  names: string[];
  startedAt: number;
  process: ProcessId;
  /** Once the call has returned, those of its subagents that still run. */
  background?: string[];
}

const folderOf = (home: Home, worktree: string) => join(home.dataDir, 'agents', fileNameFor(worktree));

/** Lets the next subagent that would be refused in this worktree through. */
export function bypassOnce(home: Home, worktree: string): void {
  mkdirSync(folderOf(home, worktree), { recursive: true, mode: 0o700 });
  writeFileSync(join(folderOf(home, worktree), 'bypass'), '');
}

/** The subagents that can write to one worktree. Each call has a file, since several processes start and end them. */
export class Writers {
  readonly #folder: string;

  constructor(
    home: Home,
    worktree: string,
    private readonly process: ProcessId,
  ) {
    this.#folder = folderOf(home, worktree);
  }

  /** Why the call is refused, or undefined once its subagents are on record. */
  admit({ starts, call, agent }: HostEventOf<'tool-call'>, readOnlyNames: string[]): string | undefined {
    const names = writersAmong(starts?.agents ?? [], readOnlyNames);
    // A subagent's own helpers work in its place.
    if (!call || agent || names.length === 0) return undefined;
    // On record before it looks, so that of two at once, the later sees the earlier.
    const entry = { call, names, startedAt: performance.timeOrigin + performance.now(), process: this.process };
    this.#write(entry);
    const earlier = this.#entries().filter((each) => each.call !== call && each.startedAt < entry.startedAt);
    const writers = earlier.map((each) => ({ ...each, isAlive: isAlive(each.process) }));
    for (const stale of writers.filter((each) => isStale(each, Date.now()))) this.#remove(stale);
    const conflict = conflictOf(names, writers, Date.now());
    if (!conflict || this.#takeBypass()) return undefined;
    this.#remove(entry);
    return `${conflict} ${starts?.howToIsolate} Or run them one after another. The user can allow it once with \`carryon guard bypass\`.`;
  }

  /** Takes subagents off the record as they end. */
  follow(event: HostEvent): void {
    const isResult = event.type === 'tool-result' && event.action?.type === 'agent';
    if (!isResult && event.type !== 'agent-end' && event.type !== 'turn-end') return;
    for (const entry of this.#entries().filter(({ process }) => isSameProcess(process, this.process))) {
      const background = stillRunning(entry, event);
      if (background?.length === 0) this.#remove(entry);
      else if (background) this.#write({ ...entry, background });
    }
  }

  #takeBypass(): boolean {
    try {
      unlinkSync(join(this.#folder, 'bypass'));
      return true;
    } catch {
      return false;
    }
  }

  #entries(): Entry[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder).filter((name) => name.endsWith('.json')) : [];
    return names.flatMap((name) => JSON.parse(readSmallFile(join(this.#folder, name)) || '[]'));
  }

  #write(entry: Entry): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    replaceFile(this.#path(entry), JSON.stringify(entry), { fsync: false });
  }

  #remove(entry: Entry): void {
    rmSync(this.#path(entry), { force: true });
  }

  #path({ call, process }: Entry): string {
    return join(this.#folder, `${fileNameFor(`${process.pid} ${call}`)}.json`);
  }
}

/** Which of an entry's subagents go on after this event, or undefined if it says nothing of them. */
function stillRunning({ call, background }: Entry, event: HostEvent): string[] | undefined {
  if (event.type === 'tool-result') return event.call === call ? (event.background ?? []) : undefined;
  if (event.type === 'agent-end') return background?.filter((id) => id !== event.id);
  // A call that has not returned by the turn's end was refused or cancelled.
  return event.type === 'turn-end'
    ? (background ?? []).filter((id) => event.background?.includes(id) ?? true)
    : undefined;
}
