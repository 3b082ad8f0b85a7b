import { diffArrays } from 'diff';
import { neededParentheses } from './grouping.ts';

/** Line ends, words and signs, but not the signs that a formatter adds, drops or swaps: quotes, commas and semicolons. */
const TOKEN = /\r\n?|\n|[\p{L}\p{N}\p{M}_$]+|[^\s'"`,;\\\ufeff]/gu;

/** A stretch of a {@link Code}'s text, with the space at either end. */
export type Span = [start: number, end: number];

/**
 * Source text as it would be after any formatter: its tokens, each between two spaces. A formatter adds and drops
 * parentheses too, so they are kept beside the text.
 */
export class Code {
  readonly text: string;
  /** Where each line starts, and then where the last one ends. */
  readonly #starts = [0];
  readonly #added = new Map<Code, Span[]>();
  /** For each sign, the spaces of the text at which it stood, and where it was in the source. */
  readonly #parentheses = { '(': new Map<number, number[]>(), ')': new Map<number, number[]>() };
  #needed?: Set<number>;

  constructor(private readonly source: string) {
    let text = ' ';
    for (const { 0: token, index } of `${source}\n`.matchAll(TOKEN)) {
      const space = text.length - 1;
      if (token === '(' || token === ')')
        this.#parentheses[token].set(space, [...(this.#parentheses[token].get(space) ?? []), index]);
      else if (token.trim()) text += `${token} `;
      else this.#starts.push(space);
    }
    this.text = text;
  }

  get whole(): Span {
    return [0, this.text.length];
  }

  /** Lines count from 1. */
  line(number: number): Span {
    return [this.#starts[number - 1] ?? 0, (this.#starts[number] ?? 0) + 1];
  }

  /** The whole lines that a span lies on. */
  linesAround([start, end]: Span): Span {
    return [this.#starts.findLast((at) => at <= start) ?? 0, (this.#starts.find((at) => at >= end - 1) ?? end - 1) + 1];
  }

  /** Where each occurrence of another code's text, or of a span of it, starts. */
  find(tokens: string): number[] {
    const found: number[] = [];
    for (let at = this.text.indexOf(tokens); at >= 0; at = this.text.indexOf(tokens, at + 1)) found.push(at);
    return found;
  }

  /** Where it has a span of `other`, with no parenthesis more or less that changes the meaning. */
  findAlike(other: Code, [start, end]: Span): number[] {
    const length = end - start;
    return this.find(other.text.slice(start, end)).filter(
      (at) => this.#hasParenthesesOf(other, start, at, length) && other.#hasParenthesesOf(this, at, start, length),
    );
  }

  #hasParenthesesOf(other: Code, from: number, at: number, length: number): boolean {
    other.#needed ??= neededParentheses(other.source);
    const needed = other.#needed;
    const has = (sign: '(' | ')', offset: number) =>
      // An edit may begin or end just inside a pair.
      at + offset === 0 ||
      at + offset === this.text.length - 1 ||
      this.#parentheses[sign].has(at + offset) ||
      !other.#parentheses[sign].get(from + offset)?.some((index) => needed.has(index));
    for (let offset = 0; offset < length - 1; offset++) if (!has('(', offset) || !has(')', offset + 1)) return false;
    return true;
  }

  /** The runs of lines that `before` does not have at their place. */
  addedTo(before: Code): Span[] {
    const known = this.#added.get(before);
    if (known) return known;
    const spans: Span[] = [];
    let next = 1;
    for (const { added, removed, count } of diffArrays(before.#lines(), this.#lines())) {
      if (added) spans.push([this.line(next)[0], this.line(next + count - 1)[1]]);
      if (!removed) next += count;
    }
    this.#added.set(before, spans);
    return spans;
  }

  #lines(): string[] {
    return this.#starts.slice(1).map((_, index) => this.text.slice(...this.line(index + 1)));
  }

  /** What is left when all that it shares with `before` at either end is taken off. */
  changedFrom(before: Code): Span {
    const start = sameAfter(this.text, 0, before.text, 0);
    const end = sameBefore(this.text, this.text.length, before.text, before.text.length);
    return [start, Math.max(start, this.text.length - Math.min(end, before.text.length - start))];
  }
}

/** For how many characters two texts agree from these places on. */
export function sameAfter(a: string, inA: number, b: string, inB: number): number {
  let length = 0;
  while (inA + length < a.length && a[inA + length] === b[inB + length]) length++;
  return length;
}

/** The same, going back from them. */
export function sameBefore(a: string, inA: number, b: string, inB: number): number {
  let length = 0;
  while (length < inA && a[inA - length - 1] === b[inB - length - 1]) length++;
  return length;
}
