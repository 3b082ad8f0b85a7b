import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { byteLength, type Effect, type HostEvent, oneLine, shortId } from '@carryon/core';
import { effectOf, textsOf } from '@carryon/core/client';
import type { Home } from './home.ts';

/** Of each of the two files: the one that is being written, and the one before it. */
const MOST_BYTES = 256 << 10;

export const logFiles = ({ dataDir }: Home) => ({
  older: join(dataDir, 'log.old.jsonl'),
  newer: join(dataDir, 'log.jsonl'),
});

/**
 * What engines did and what went wrong, for `carryon logs`. It holds none of a conversation's text, so there is nothing
 * in it to forget. Writing never throws.
 */
export class Log {
  constructor(
    private readonly home: Home,
    private readonly source: string,
  ) {}

  /** Notes the few events that mark a session's course. */
  activity(event: HostEvent, effects: Effect[]): void {
    if (!('session' in event)) return;
    const what = milestone(event, effects);
    if (what) this.#write('info', `Session ${shortId(event.session.id)} ${what}.`);
  }

  /** `text` must have been masked. */
  problem(text: string): void {
    this.#write('error', text);
  }

  /** Only its kind and place: the message may quote anything, and the shield may be what failed. */
  crash(error: unknown): void {
    const { name = 'An error', code = '', message = '', stack = '' } = Object(error);
    const frames =
      String(stack)
        .replace(message, '')
        .match(/^ +at .*/gm) ?? [];
    this.#write('error', `Crashed: ${[name, code, ...frames.slice(0, 4)].join(' ')}`);
  }

  #write(level: 'info' | 'error', text: string): void {
    const { older, newer } = logFiles(this.home);
    const entry = { at: new Date().toISOString(), level, source: this.source, pid: process.pid };
    try {
      mkdirSync(this.home.dataDir, { recursive: true, mode: 0o700 });
      if ((statSync(newer, { throwIfNoEntry: false })?.size ?? 0) > MOST_BYTES) renameSync(newer, older);
      appendFileSync(newer, `${JSON.stringify({ ...entry, text: oneLine(text, 1000) })}\n`, { mode: 0o600 });
    } catch {
      // The user is told of a folder that cannot be written, in the session.
    }
  }
}

function milestone(event: HostEvent, effects: Effect[]): string | undefined {
  if (event.type === 'start')
    return `started (${event.source}), and was given ${byteLength(textsOf(effects, 'inject').join(''))} bytes`;
  if (event.type === 'end') return `ended (${event.reason})`;
  if (effectOf(effects, 'deny')) return `had a ${event.type.replace('-', ' ')} refused`;
  return effectOf(effects, 'relay') && 'was relayed';
}
