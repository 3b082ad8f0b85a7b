import { KnownValues } from './known-values.ts';
import type { Span } from './span.ts';

/** A value that is too short to be known by itself, with what stands before it in its file, such as `PIN="`. */
export interface KnownSetting {
  readonly before: string;
  readonly value: string;
}

/** Finds such values where they follow their names, whichever tool has printed the file. */
export class KnownSettings {
  readonly #nameLengths: Map<string, number>;
  readonly #wholes: KnownValues;

  constructor(settings: readonly KnownSetting[]) {
    this.#nameLengths = new Map(settings.map(({ before, value }) => [before + value, before.length]));
    this.#wholes = new KnownValues([...this.#nameLengths.keys()]);
  }

  find(text: string): Span[] | undefined {
    return this.#wholes.find(text)?.flatMap(({ start, end }) => {
      const nameLength = this.#nameLengths.get(text.slice(start, end));
      return nameLength === undefined ? [] : { start: start + nameLength, end };
    });
  }
}
