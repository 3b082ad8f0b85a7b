import { codeAt } from './code-at.ts';
import { matchAt, type Report } from './span.ts';

export const KNOWN_VALUE = 'known-value';
/** Anything shorter is too likely to occur for another reason. */
export const SHORTEST_KNOWN_VALUE = 12;

const EDGE = SHORTEST_KNOWN_VALUE;
const GRAM = 5;
/** Every window of `EDGE` characters holds a whole gram that starts at a multiple of this. */
const STRIDE = EDGE - GRAM + 1;
const FILTER_BITS = 20;

const BEFORE_CUT = /\S{16,512}?(?=\s?(?:\.{3}|…|[[(<][^\n]{0,30}(?:trunc|omit|more|cut))|\s?$)/y;
const AFTER_CUT = /(?<=(?:^|\.{3}|…|(?:truncated|omitted)[^\n]{0,30}[\])>])\s{0,2}(\S{16,512}?))/y;

function gramHash(text: string, start: number): number {
  let hash = 0;
  for (let index = start; index < start + GRAM; index++) hash = Math.imul(hash ^ codeAt(text, index), 0x9e3779b1);
  return hash >>> (32 - FILTER_BITS);
}

/** Percent escapes and base64 are decoded byte by byte, so a value is also looked for as its UTF-8 bytes. */
function asBytes(value: string): string {
  return value.replace(/[^\0-\x7f\p{Cs}]+/gu, (characters) =>
    encodeURIComponent(characters).replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))),
  );
}

/** Finds exact values, and their long beginnings and ends at a cut. Its speed hardly depends on their number. */
export class KnownValues {
  readonly #values = new Set<string>();
  /** For each gram, one bit for every offset at which it stands in a value's first or last `EDGE` characters. */
  readonly #offsets = new Uint8Array(1 << FILTER_BITS);
  readonly #byHead = new Map<string, { values: string[]; lengths: Set<number> }>();
  readonly #byTail = new Map<string, string[]>();

  /** A value of several lines is looked for line by line. */
  constructor(values: readonly string[]) {
    for (const line of values.flatMap((value) => value.split(/\r?\n/))) {
      const value = line.trim();
      if (value.length < SHORTEST_KNOWN_VALUE || value.startsWith('-----')) continue;
      this.#add(value);
      if (/[^ -~]/.test(value)) this.#add(asBytes(value));
    }
  }

  #add(value: string): void {
    if (this.#values.has(value)) return;
    this.#values.add(value);
    const [head, tail] = [value.slice(0, EDGE), value.slice(-EDGE)];
    for (const edge of [head, tail]) {
      for (let offset = 0; offset < STRIDE; offset++) {
        const hash = gramHash(edge, offset);
        this.#offsets[hash] = (this.#offsets[hash] ?? 0) | (1 << offset);
      }
    }
    const sameHead = this.#byHead.get(head) ?? { values: [], lengths: new Set() };
    sameHead.values.push(value);
    sameHead.lengths.add(value.length);
    this.#byHead.set(head, sameHead);
    this.#byTail.set(tail, [...(this.#byTail.get(tail) ?? []), value]);
  }

  find(text: string, report: Report): void {
    for (let index = 0, last = text.length - GRAM; index <= last; index += STRIDE) {
      const offsets = this.#offsets[gramHash(text, index)] ?? 0;
      for (let offset = 0; offsets >> offset && offset <= index; offset++) {
        if ((offsets >> offset) & 1) this.#findAt(text, index - offset, report);
      }
    }
  }

  #findAt(text: string, start: number, report: Report): void {
    const edge = text.slice(start, start + EDGE);
    const sameHead = this.#byHead.get(edge);
    if (sameHead) {
      for (const length of sameHead.lengths) {
        const end = start + length;
        if (end <= text.length && this.#values.has(text.slice(start, end))) report(KNOWN_VALUE, start, end);
      }
      const head = matchAt(BEFORE_CUT, text, start)?.[0];
      if (head && sameHead.values.some((value) => value.startsWith(head))) {
        report(KNOWN_VALUE, start, start + head.length);
      }
    }
    const sameTail = this.#byTail.get(edge);
    const tail = sameTail && matchAt(AFTER_CUT, text, start + EDGE)?.[1];
    if (tail && sameTail.some((value) => value.endsWith(tail))) {
      report(KNOWN_VALUE, start + EDGE - tail.length, start + EDGE);
    }
  }
}
