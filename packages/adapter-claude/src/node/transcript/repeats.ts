import { hash } from 'node:crypto';
import { mayFork, short } from './branches.ts';
import { parseLine, type TranscriptRecord } from './records.ts';
import type { Thread } from './translate.ts';

const RECENT_KEPT = 32;

/** In 12 bytes, since every record's is kept, and a gigabyte has 300,000. */
const nameOf = ({ sessionId, uuid }: TranscriptRecord) =>
  hash('sha1', `${short(sessionId)} ${uuid}`, 'binary').slice(0, 12);

/**
 * Knows the records that the client appends a second time, as some versions do at a compaction or a resume. A cursor
 * holds only the latest, so the earlier part of the file is read again, once, if a record looks as if it belongs there.
 */
export class Repeats {
  readonly #seen = new Set<string>();

  /** `earlierLines` is undefined if this reading began at the file's start. */
  constructor(private earlierLines: (() => AsyncIterable<string>) | undefined) {}

  async has(record: TranscriptRecord, thread: Thread): Promise<boolean> {
    const { uuid, timestamp = thread.at } = record;
    if (!uuid) return false;
    const { recent } = thread;
    const isOld = recent.length === RECENT_KEPT && recent.every(([, at]) => timestamp <= at);
    if (this.earlierLines && (isOld || mayFork(thread.branches, record))) await this.#readEarlier();
    const [name, tail = ''] = [nameOf(record), short(uuid)];
    if (this.#seen.has(name) || (this.earlierLines && recent.some(([other]) => other === tail))) return true;
    this.#seen.add(name);
    if (recent.push([tail, timestamp]) > RECENT_KEPT) recent.shift();
    return false;
  }

  async #readEarlier(): Promise<void> {
    for await (const line of this.earlierLines?.() ?? []) {
      const record = parseLine(line);
      if (typeof record !== 'string') this.#seen.add(nameOf(record));
    }
    this.earlierLines = undefined;
  }
}
