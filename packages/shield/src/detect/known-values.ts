import { spellingsOf } from '../spelling/write.ts';
import { codeAt } from './code-at.ts';
import { matchAt, type Span } from './span.ts';

export const KNOWN_VALUE = 'known-value';
/** Anything shorter is too likely to occur for another reason. */
export const SHORTEST_KNOWN_VALUE = 12;

/** The shortest beginning or end of a value that counts at a cut. */
const SHORTEST_PART = 16;
const GRAM = 5;

const BEFORE_CUT = /\S{16,512}?(?=\s?(?:\.{3}|…|[[(<][^\n]{0,30}(?:trunc|omit|more|cut))|\s?$)/y;
const AFTER_CUT = /(?<=(?:^|\.{3}|…|(?:truncated|omitted)[^\n]{0,30}[\])>])\s{0,2}(\S{16,512}?))/y;

const pairAt = (text: string, start: number) => ((codeAt(text, start) << 7) ^ codeAt(text, start + 1)) & 0x3fff;

function gramHash(text: string, start: number, pair: number): number {
  const rest = (codeAt(text, start + 2) << 14) ^ (codeAt(text, start + 3) << 7) ^ codeAt(text, start + 4);
  return Math.imul(Math.imul(pair, 0x85ebca6b) ^ rest, 0x9e3779b1);
}

/** Percent escapes and base64 are decoded byte by byte, so a value is also looked for as its UTF-8 bytes. */
function asBytes(value: string): string {
  return value.replace(/[^\0-\x7f\ud800-\udfff]+/gu, (characters) =>
    encodeURIComponent(characters).replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16))),
  );
}

/** A value of several lines is looked for line by line. */
function formsOf(values: readonly string[]): string[] {
  const lines = values.flatMap((value) => value.split('\n')).map((line) => line.trim());
  return lines
    .filter((line) => line.length >= SHORTEST_KNOWN_VALUE && !line.startsWith('-----'))
    .flatMap((line) => (/[^ -~]/.test(line) ? [...spellingsOf(line), asBytes(line)] : spellingsOf(line)));
}

const shiftFor = (size: number) => Math.max(12, Math.clz32(size) - 9);

/**
 * Finds exact values, and their long beginnings and ends at a cut. It samples a text at intervals so short that the
 * edge of any value holds a whole sampled gram, so its speed hardly depends on the number of values.
 */
export class KnownValues {
  readonly #values = new Set<string>();
  /** How many characters at each end of a value are indexed. */
  readonly #edge: number = SHORTEST_PART;
  /** The first two characters of each indexed gram. With few values, most samples need no more. */
  readonly #pairs = new Uint8Array(0x4000);
  /** For the top bits of a gram's hash, one bit for every offset at which it stands in an edge. */
  readonly #offsets: Uint16Array;
  readonly #shift: number;
  readonly #byHead = new Map<string, string[]>();
  readonly #byTail = new Map<string, string[]>();
  /** For the heads that have been seen in a text. Many values may share a head, but they have few lengths. */
  readonly #lengths = new Map<string, ReadonlySet<number>>();

  private constructor(forms: readonly string[]) {
    for (const { length } of forms) this.#edge = Math.min(this.#edge, length);
    this.#shift = shiftFor(forms.length);
    this.#offsets = new Uint16Array(1 << (32 - this.#shift));
    this.#add(forms);
  }

  static of(values: readonly string[] = []): KnownValues | undefined {
    return values.length > 0 ? new KnownValues(formsOf(values)) : undefined;
  }

  /** An index that also holds `values`. It is this one, grown, unless they need a shorter edge or a larger table. */
  with(values: readonly string[]): KnownValues {
    const forms = formsOf(values);
    const fits = forms.every(({ length }) => length >= this.#edge);
    if (!fits || shiftFor(this.#values.size + forms.length) < this.#shift)
      return new KnownValues([...this.#values, ...forms]);
    this.#add(forms);
    return this;
  }

  #add(forms: readonly string[]): void {
    for (const form of forms) {
      if (this.#values.has(form)) continue;
      this.#values.add(form);
      this.#index(this.#byHead, form.slice(0, this.#edge), form);
      this.#index(this.#byTail, form.slice(-this.#edge), form);
    }
    this.#lengths.clear();
  }

  #index(byEdge: Map<string, string[]>, edge: string, value: string): void {
    (byEdge.get(edge) ?? byEdge.set(edge, []).get(edge))?.push(value);
    for (let offset = 0; offset + GRAM <= this.#edge; offset++) {
      const pair = pairAt(edge, offset);
      const slot = gramHash(edge, offset, pair) >>> this.#shift;
      this.#pairs[pair] = 1;
      this.#offsets[slot] = (this.#offsets[slot] ?? 0) | (1 << offset);
    }
  }

  /** Gives nothing for a text that holds none. */
  find(text: string): Span[] | undefined {
    const pairs = this.#pairs;
    const stride = this.#edge - GRAM + 1;
    let spans: Span[] | undefined;
    for (let index = stride - 1, last = text.length - GRAM; index <= last; index += stride) {
      const pair = pairAt(text, index);
      if (pairs[pair] === 0) continue;
      const offsets = this.#offsets[gramHash(text, index, pair) >>> this.#shift] ?? 0;
      for (let offset = 0; offsets >> offset; offset++) {
        if (((offsets >> offset) & 1) === 0) continue;
        spans ??= [];
        this.#findAt(text, index - offset, spans);
      }
    }
    return spans;
  }

  #findAt(text: string, start: number, spans: Span[]): void {
    const edgeEnd = start + this.#edge;
    const edge = text.slice(start, edgeEnd);
    const sameHead = this.#byHead.get(edge);
    if (sameHead) {
      const lengths = this.#lengths.get(edge) ?? new Set(sameHead.map(({ length }) => length));
      this.#lengths.set(edge, lengths);
      for (const length of lengths) {
        const end = start + length;
        if (end <= text.length && this.#values.has(text.slice(start, end))) spans.push({ start, end });
      }
      const head = matchAt(BEFORE_CUT, text, start)?.[0];
      if (head && sameHead.some((value) => value.startsWith(head))) spans.push({ start, end: start + head.length });
    }
    const sameTail = this.#byTail.get(edge);
    const tail = sameTail && matchAt(AFTER_CUT, text, edgeEnd)?.[1];
    if (tail && sameTail.some((value) => value.endsWith(tail)))
      spans.push({ start: edgeEnd - tail.length, end: edgeEnd });
  }
}
