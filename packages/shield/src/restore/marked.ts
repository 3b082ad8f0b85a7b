import { restore } from '../placeholder.ts';
import { type Place, spellAt } from './place.ts';

/** A secret that a call asks for. */
export interface Wanted {
  /** As it was written where it was found. */
  readonly written: string;
  /** What that may stand for. With more than one, its value is not known for certain. */
  readonly readings: readonly string[];
}

/** By their placeholders. */
export type WantedSecrets = ReadonlyMap<string, Wanted>;

/** A value cannot be put back for certain, and so the call must not run. The message is for the agent. */
export class Refusal extends Error {}

export interface Mark extends Wanted {
  readonly marker: string;
  readonly placeholder: string;
}

export const PLACEHOLDER_SHAPE = /\{\{\w+\}\}/g;
const MARKER = /(["']?)(carryonMark\d+x)(["']?)/g;
export const markerFor = (index: number) => `carryonMark${index}x`;

/** Puts a marker in place of each wanted placeholder, but for those that `isText` holds to be mere text. */
export function mark(text: string, wanted: WantedSecrets, isText?: (placeholder: string, at: number) => boolean) {
  const marks: Mark[] = [];
  const marked = text.replace(PLACEHOLDER_SHAPE, (placeholder, at: number) => {
    const secret = wanted.get(placeholder);
    if (!secret || isText?.(placeholder, at)) return placeholder;
    marks.push({ ...secret, placeholder, marker: markerFor(marks.length) });
    return markerFor(marks.length - 1);
  });
  return { marked, marks };
}

/**
 * Puts each value in place of its marker, spelt for its place. `placeOf` gives nothing for a value that is to be
 * written just as it was found.
 * @throws {Refusal} if one has no certain spelling
 */
export function fill(marked: string, marks: readonly Mark[], placeOf: (mark: Mark) => Place | undefined): string {
  const byMarker = new Map(marks.map((each) => [each.marker, each]));
  return marked.replace(MARKER, (whole, open: string, marker: string, close: string) => {
    const each = byMarker.get(marker);
    if (!each) return whole;
    const place = placeOf(each);
    if (!place) return open + each.written + close;
    const spelling = spellAt(place, certainValue(each));
    if ('obstacle' in spelling) throw cannotSpell(each, spelling.obstacle);
    if (!spelling.isRequoted) return open + spelling.text + close;
    if (!open || open !== close)
      throw cannotSpell(each, 'quotes that cannot hold it and that this edit leaves in place');
    return spelling.text;
  });
}

/** Every wanted value, spelt for the place that `find` gives for its marker. */
export function restoreIn(
  text: string,
  wanted: WantedSecrets,
  find: (marked: string, marker: string) => Place,
): string {
  const { marked, marks } = mark(text, wanted);
  return fill(marked, marks, ({ marker }) => find(marked, marker));
}

export const asWritten = (text: string, wanted: WantedSecrets) =>
  restore(text, (each) => wanted.get(each)?.written).text;

function certainValue({ placeholder, readings }: Mark): string {
  const [value, rival] = readings;
  if (value !== undefined && rival === undefined && !value.includes('\uFFFD')) return value;
  throw new Refusal(
    `${placeholder} was found with escapes or bytes that programs read differently, so its value is not certain. ` +
      'Have the program read it from the file or variable that holds it, or ask the user to fill it in.',
  );
}

function cannotSpell({ placeholder }: Mark, obstacle: string): Refusal {
  return new Refusal(
    `the value of ${placeholder} has characters that need quoting, and it stands in ${obstacle}. So nothing was done. ` +
      `Pass it in a variable (NAME=${placeholder} program, which reads NAME from its environment), ` +
      'or write it with a file edit as a whole quoted string.',
  );
}
