import { diffArrays } from 'diff';

/** Words and signs, but not those that a formatter adds, drops or swaps: quotes, parentheses, commas and semicolons. */
const TOKEN = /[\p{L}\p{N}\p{M}_$]+|[^\s'"`(),;\\\ufeff]/gu;

/** A stretch of a {@link Code}'s text, with the space at either end. */
export type Span = [start: number, end: number];

/** Source text as it would be after any formatter: its tokens, each between two spaces. */
export class Code {
  readonly text: string;
  /** Where each line starts, and then where the last one ends. */
  readonly #starts = [0];
  readonly #added = new Map<Code, Span[]>();

  constructor(source: string) {
    let text = ' ';
    for (const line of source.split(/\r\n?|\n/)) {
      for (const token of line.match(TOKEN) ?? []) text += `${token} `;
      this.#starts.push(text.length - 1);
    }
    this.text = text;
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
