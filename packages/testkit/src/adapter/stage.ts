import type { Effect, HostEvent } from '@carryon/core';
import { ScriptedEngine } from './scripted-engine.ts';
import type { AdapterUnderTest, Recordings } from './types.ts';

export type Moment = keyof Recordings<unknown>;

/** What stands in place of each marker, unless a test says otherwise. */
export const WORDS = { TYPED: 'typed-words', INPUT: 'input-words', OUTPUT: 'output-words' };

/** The effects for each type of event. */
type Script = { [Type in HostEvent['type']]?: (event: Extract<HostEvent, { type: Type }>) => Effect[] };

/** An adapter in the stand-in for its harness, and all that has come of it. */
export class Stage<Payload> {
  readonly engine = new ScriptedEngine();
  /** These three hold, as JSON, what each has been given so far. */
  model = '';
  user = '';
  tool = '';
  userAgrees = true;
  readonly offered = new Map<string, (input: object) => Promise<void>>();
  #play: ((payloads: Payload[]) => Promise<void>) | undefined;

  constructor(
    private readonly adapter: AdapterUnderTest<Payload>,
    script: Script = {},
    private readonly words = WORDS,
  ) {
    this.engine.answer = (event) => script[event.type]?.(event as never);
  }

  /** Plays these recordings, after `start` if they are the first. */
  async play(...moments: Moment[]): Promise<this> {
    const all: Moment[] = this.#play ? moments : ['start', ...moments];
    this.#play ??= await this.#attach();
    for (const moment of all) {
      const recording = this.adapter.recordings[moment];
      if (!recording) throw new Error(`What the adapter declares calls for a recording of "${moment}".`);
      await this.#play(
        Object.entries(this.words).reduce((all, [name, text]) => replaced(all, `<<${name}>>`, text), recording),
      );
    }
    return this;
  }

  #attach() {
    return this.adapter.attach({
      engine: this.engine,
      toModel: (value) => this.#give('model', value),
      toUser: (value) => this.#give('user', value),
      toTool: (input) => this.#give('tool', input),
      askUser: (question) => {
        this.#give('user', question);
        return this.userAgrees;
      },
      clear: () => {
        this.model = '';
      },
      offerTool: (name, call) => this.offered.set(name, call),
    });
  }

  #give(receiver: 'model' | 'user' | 'tool', value: unknown): void {
    this[receiver] += JSON.stringify(value) ?? '';
  }
}

/** A JSON value with `text` replaced in all its strings. */
export function replaced<T>(value: T, text: string, replacement: string): T {
  return JSON.parse(JSON.stringify(value), (_, each) =>
    typeof each === 'string' ? each.replaceAll(text, replacement) : each,
  );
}

export const occurrences = (whole: string, part: string) => whole.split(part).length - 1;
