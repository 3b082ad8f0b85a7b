import { isDeepStrictEqual } from 'node:util';
import type { Event, Store, StoredEvent } from '@carryon/core';
import { eventPages } from '../session-state.ts';

/** Fields that are never taken from a transcript a second time: the stored ones may hide what today's mask does not know. */
const WORDING = new Set(['text', 'input', 'action', 'question', 'answer']);

export const bare = ({ sessionId: _, position: __, ...event }: StoredEvent): Event => event;

/** What a reader has made of an event, apart from its wording. */
function readingOf(event: Event): unknown {
  return JSON.parse(JSON.stringify(Object.fromEntries(Object.entries(event).filter(([name]) => !WORDING.has(name)))));
}

/** `fresh`, in the words that are stored already. */
export function corrected(stored: Event, fresh: Event): Event {
  const wording = Object.entries(stored).filter(([name]) => WORDING.has(name) && name in fresh);
  return { ...fresh, ...Object.fromEntries(wording) };
}

interface Mark extends Pick<StoredEvent, 'kind' | 'agent' | 'position'> {
  reading: unknown;
}

/** One session's stored events, against what a transcript gives now. It holds the text only of those that differ. */
export class Comparison {
  /** By id, as they may be stored. */
  readonly differing = new Map<string, Event>();
  readonly #read = new Set<string>();
  readonly #withdrawn = new Set<string>();

  private constructor(readonly stored: ReadonlyMap<string, Mark>) {}

  static async of(store: Store, sessionId: string): Promise<Comparison> {
    const marks = new Map<string, Mark>();
    for await (const page of eventPages(store, sessionId)) {
      for (const event of page) {
        const { id, kind, agent, position } = event;
        marks.set(id, { kind, agent, position, reading: readingOf(bare(event)) });
      }
    }
    return new Comparison(marks);
  }

  /** Takes in the next events of the transcript, and returns those that are not stored just so. */
  follow(events: Event[], withdrawn: string[] = []): Event[] {
    for (const { id } of events) this.#read.add(id);
    for (const id of withdrawn) this.#withdrawn.add(id);
    return events.filter((event) => this.differs(event));
  }

  differs(event: Event): boolean {
    return !isDeepStrictEqual(this.stored.get(event.id)?.reading, readingOf(event));
  }

  /** The ids that the session should have, in order. Events that came from elsewhere, or whose records are gone, stay. */
  order(): string[] {
    // Each new event goes just before the next stored one of the same transcript.
    const before = new Map<string, string[]>();
    let waiting: string[] = [];
    for (const id of this.#read) {
      if (this.stored.has(id) && waiting.length > 0) {
        before.set(id, waiting);
        waiting = [];
      } else if (!this.stored.has(id) && this.differing.has(id)) waiting.push(id);
    }

    let isCovered = false;
    const kept = [...this.stored].flatMap(([id, { kind, agent }]) => {
      // A rewind is a reader's own inference, so one that it no longer makes between the same events was a mistake.
      const isMistake = this.#withdrawn.has(id) || (kind === 'rewind' && isCovered && !this.#read.has(id));
      if (!agent && kind !== 'rewind') isCovered = this.#read.has(id);
      return isMistake ? [] : [...(before.get(id) ?? []), id];
    });
    return [...kept, ...waiting];
  }
}
