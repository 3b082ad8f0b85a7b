import { linesOf, withoutGutter } from '../detect/lines.ts';
import { formatOf } from '../spelling/format.ts';
import { placeInFile } from './documents.ts';
import { asWritten, fill, type Mark, mark, markerFor, Refusal, type WantedSecrets } from './marked.ts';
import { around, lineAround, type Place } from './place.ts';
import { Twofold } from './twofold.ts';

/** A file that a call changes. */
export interface Target {
  readonly path: string;
  /** What it holds now, as far as that is known. */
  readonly text: string | undefined;
}

/** How many places in a file are compared with a new one. */
const MOST_COMPARED = 20;

/** Restores the texts of an edit to one file. Every method may throw a {@link Refusal}. */
export class EditedFile {
  readonly #path: string;
  readonly #text: string;
  readonly #twofold: Twofold;
  #lines: Set<string> | undefined;

  constructor(
    { path, text = '' }: Target,
    private readonly wanted: WantedSecrets,
  ) {
    this.#path = path;
    this.#text = text.replaceAll('\r\n', '\n');
    this.#twofold = new Twofold(this.#text, wanted);
  }

  /** All of the file's next version, or lines with no known place in it. */
  newText(text: string): string {
    return this.#restore(text, '', '', this.#text);
  }

  /** Text that must match the file's. */
  oldText(text: string): string {
    const [[before, after] = ['', '']] = this.#surroundingsOf(text);
    const { marked, marks } = this.#mark(text, before, after);
    return fill(marked, marks, () => undefined);
  }

  replacement(old: string, text: string): string {
    const places = this.#surroundingsOf(old);
    if (places.length === 0) return this.#restore(text, '', '', `${this.#text}\n${asWritten(old, this.wanted)}`);
    const [first = '', ...others] = places.map(([before, after]) => this.#restore(text, before, after, this.#text));
    if (others.every((other) => other === first)) return first;
    throw new Refusal('that text stands in places that quote a secret differently. Edit them one at a time.');
  }

  holdsLine(line: string): boolean {
    this.#lines ??= new Set(
      [...linesOf(this.#text)].flatMap((each) => [each, withoutGutter(each)]).map(({ text }) => text.trim()),
    );
    return this.#text === '' || this.#lines.has(asWritten(line, this.wanted).trim());
  }

  /** What the file has before and after each place where it holds `old`. */
  #surroundingsOf(old: string): [string, string][] {
    const { view } = this.#twofold;
    const plain = new Map([...this.wanted].filter(([each]) => !this.#twofold.secrets.has(each)));
    const sought = asWritten(old, plain).replaceAll('\r\n', '\n');
    return (sought ? offsetsOf(sought, view) : []).map((at) => [view.slice(0, at), view.slice(at + sought.length)]);
  }

  #restore(text: string, before: string, after: string, known: string): string {
    const { marked, marks } = this.#mark(text, before, after);
    const document = before + marked + after;
    const format = formatOf(this.#path, this.#text || document);
    const placeIn = (within: string, marker: string) => placeInFile(this.#path, within, marker, format);

    return fill(marked, marks, (each) => {
      // A word is spelt the same everywhere.
      if (/^[A-Za-z][\w-]{5,}$/.test(each.written) && each.readings[0] === each.written) return undefined;
      const line = lineAround(document, each.marker);
      const restored = marks.reduce((all, { marker, written }) => all.replace(marker, () => written), line);
      if (this.#text && this.holdsLine(restored)) return undefined;
      const place = placeIn(document, each.marker);
      return hasLikePlace(each, signatureOf(place, document, each.marker), known, placeIn) ? undefined : place;
    });
  }

  #mark(text: string, before: string, after: string) {
    const isText = (each: string, at: number) => this.#twofold.isText(each, before + text + after, before.length + at);
    return mark(text, this.wanted, isText);
  }
}

function offsetsOf(part: string, text: string): number[] {
  const offsets: number[] = [];
  for (
    let at = text.indexOf(part);
    at >= 0 && offsets.length < MOST_COMPARED;
    at = text.indexOf(part, at + part.length)
  )
    offsets.push(at);
  return offsets;
}

/** Equal for places that spell alike. The neighbouring characters tell apart places whose quoting is unclear. */
function signatureOf(place: Place, text: string, marker: string): string {
  const { before, after } = around(lineAround(text, marker), marker);
  return [before.slice(-1).trim(), after.slice(0, 1).trim(), ...place.map(({ name }) => name)].join('\n');
}

/** Whether the file already has the value, as it was written, in a place with that signature. */
function hasLikePlace(
  { written }: Mark,
  signature: string,
  text: string,
  placeIn: (text: string, marker: string) => Place,
) {
  const marker = markerFor(0);
  return offsetsOf(written, text).some((at) => {
    const marked = text.slice(0, at) + marker + text.slice(at + written.length);
    return signatureOf(placeIn(marked, marker), marked, marker) === signature;
  });
}
