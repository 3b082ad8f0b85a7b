import type { Address } from '@carryon/core';
import type { GuardedStore } from '../archive.ts';
import { facet } from './facets.ts';

const MOST_EVENTS = 20_000;

/** A request and all that followed it until the next, by positions in its session. */
export interface Turn {
  /** 0 before the first. */
  prompt: number;
  /** Of the next prompt, if there is one. */
  end?: number;
  replies: number[];
}

/** Tells from the index alone which turn an event is in. */
export class Turns {
  readonly #sessions = new Map<number, { prompts: number[]; replies: number[] }>();

  constructor(private readonly store: Pick<GuardedStore, 'postings'>) {}

  /** Must come before {@link of} is asked about these sessions. */
  async load(keys: readonly number[]): Promise<void> {
    const sessions = [...new Set(keys)].filter((key) => !this.#sessions.has(key));
    if (sessions.length === 0) return;
    const ofKind = (kind: string) => this.store.postings(facet('kind', kind), { sessions, limit: MOST_EVENTS });
    const [prompts, replies] = await Promise.all([ofKind('prompt'), ofKind('reply')]);
    const within = (all: Address[], key: number) =>
      all.flatMap(({ session, position }) => (session === key ? position : [])).reverse();
    for (const key of sessions)
      this.#sessions.set(key, { prompts: within(prompts, key), replies: within(replies, key) });
  }

  of({ session, position }: Address): Turn {
    const { prompts = [], replies = [] } = this.#sessions.get(session) ?? {};
    const prompt = prompts.findLast((each) => each <= position) ?? 0;
    const end = prompts.find((each) => each > position);
    return { prompt, end, replies: replies.filter((each) => each > prompt && each < (end ?? Infinity)) };
  }
}
