import { createHash } from 'node:crypto';
import { IS_LONG, SEED } from '../../test-support/seed.ts';

/** How often to repeat something in the short run, and in the long one. */
export const times = (short: number, long: number) => range(IS_LONG ? long : short);

export const range = (length: number) => Array.from({ length }, (_, index) => index);

/** Chance that depends only on the seed and on `name`, so that one test can be repeated alone. */
export class Dice {
  #throws = 0;

  constructor(private readonly name: string) {}

  bytes(length: number): Buffer {
    return createHash('shake128', { outputLength: length })
      .update(`${SEED} ${this.name} ${this.#throws++}`)
      .digest();
  }

  /** From 0 up to, but never, 1. */
  fraction(): number {
    return this.bytes(4).readUInt32BE() / 2 ** 32;
  }

  below(limit: number): number {
    if (!(limit > 0)) throw new RangeError(`Nothing is below ${limit}.`);
    return Math.floor(this.fraction() * limit);
  }

  /** Made-up words that compress badly, and look like no secret. */
  words(count: number): string {
    const letters = [...this.bytes(count * 6)].map((byte) => String.fromCharCode(97 + (byte % 26)));
    return letters.join('').replace(/.{6}(?!$)/g, '$& ');
  }
}
