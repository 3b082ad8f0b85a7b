import { mkdirSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import type { ProcessId, Run } from '@carryon/core';
import { fileNameFor, readSmallFile } from './files.ts';
import type { Home } from './home.ts';
import { forgetOld } from './marks.ts';
import { isAlive, isElsewhere, processTable } from './processes.ts';

const RENEWED_EVERY_MS = 10_000;
const KEPT_UP = 'kept-up';
const TERM_MS = 3 * RENEWED_EVERY_MS;
/** For a harness that is heard from only when something happens in it. */
export const SILENCE_BORNE_MS = 30 * 60_000;

const bootOf = (table: string) => table.split(':')[0];

/**
 * Tells whether a harness still runs, also from where its process cannot be seen: in another container with the same
 * home, or in one that was rebuilt under a new host name.
 */
export class Leases {
  readonly #folder: string;
  #takenAt = Number.NEGATIVE_INFINITY;

  constructor({ dataDir }: Home) {
    this.#folder = join(dataDir, 'leases');
  }

  /**
   * An engine that `stays` as long as its harness goes on renewing the lease. Any other calls this at each event. It
   * never throws.
   */
  take(process: ProcessId, { stays }: { stays: boolean }): void {
    if (!stays && Math.abs(Date.now() - this.#takenAt) < RENEWED_EVERY_MS) return;
    this.#takenAt = Date.now();
    const renew = () => {
      const until = Date.now() + (stays ? TERM_MS : SILENCE_BORNE_MS);
      try {
        writeFileSync(this.#path(process), `${until} ${processTable()} ${stays ? KEPT_UP : ''}`, { mode: 0o600 });
      } catch {
        // Where the process can be seen, nobody reads its lease.
      }
    };
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    } catch {
      return;
    }
    renew();
    if (stays) setInterval(renew, RENEWED_EVERY_MS).unref();
  }

  /** Undefined for a process that cannot be seen and has no lease here: it may work from another home. */
  isAlive(process: ProcessId, now = Date.now()): boolean | undefined {
    if (!isElsewhere(process)) return isAlive(process) && !(process.started === '' && this.#isIdReused(process, now));
    const [until, table] = this.#read(process);
    if (until === undefined) return undefined;
    if (process.pid > 0 && table && table === processTable()) return isAlive(process, { isHere: true });
    // An empty one is being written.
    return until === '' || Number(until) > now;
  }

  /** Whether it runs on this machine among processes that cannot be seen from here, as from inside a sandbox. */
  isHidden(process: ProcessId): boolean {
    const [, theirs] = readSmallFile(this.#path(process))?.split(' ') ?? [];
    const ours = processTable();
    return theirs !== undefined && theirs !== ours && ours !== '' && bootOf(theirs) === bootOf(ours);
  }

  /** The same of one whose lease has not run out. */
  isRenewedUnseen(process: ProcessId): boolean {
    return this.isHidden(process) && Number.parseInt(readSmallFile(this.#path(process)) ?? '', 10) > Date.now();
  }

  /** For a command, which may run in a sandbox: a session that it cannot see counts as running. */
  isLive({ end, process }: Run): boolean {
    return !end && (isAlive(process) || this.isHidden(process));
  }

  forgetOld(): void {
    forgetOld(this.#folder);
  }

  /**
   * Windows soon gives an ended process's id to another. That has happened if a lease that an engine would keep up has run
   * out, or if the machine has started since the last event.
   */
  #isIdReused(process: ProcessId, now: number): boolean {
    const [until, , kind] = this.#read(process);
    if (!until) return false;
    return kind === KEPT_UP ? Number(until) < now : Number(until) - SILENCE_BORNE_MS < now - uptime() * 1000;
  }

  #read(process: ProcessId): string[] {
    return readSmallFile(this.#path(process))?.split(' ') ?? [];
  }

  #path({ host, pid, started }: ProcessId): string {
    return join(this.#folder, fileNameFor(JSON.stringify([host, pid, started])));
  }
}
