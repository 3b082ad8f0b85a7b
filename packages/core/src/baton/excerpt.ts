/** Ways to shorten a text for a reader who can fetch the rest. */
import { ASKS, sentencesOf } from '../fold/wording.ts';
import { byteLength, oneLine } from '../text.ts';

/** Less than this of a line or a section says too little. */
const LEAST_BYTES = 60;
/** The ways to part a text, from the coarsest: by headings, by the items of a list or table, by lines. */
const PARTINGS = [/^(?=#{1,3} )/m, /^(?=\**\d+\. |\| ?\d)/m, /^(?=[-*|] )/m, /\n/];
/** Room that a section, and any smaller part, needs on average to say something. */
const SECTION_BYTES = 220;
const PART_BYTES = 75;

/** The first lines of `text` that fit. The last of them may be cut short. */
export function opening(text: string, bytes: number): string {
  if (byteLength(text) <= bytes) return text;
  const kept: string[] = [];
  let room = bytes - byteLength(' …');
  for (const line of text.split('\n')) {
    if (byteLength(line) > room) {
      if (kept.length === 0 || room >= LEAST_BYTES) return [...kept, oneLine(line, Math.max(room, 4))].join('\n');
      break;
    }
    kept.push(line);
    room -= byteLength(line) + 1;
  }
  return `${kept.join('\n')} …`;
}

/** A message without what only dresses it: a cheer at its start, long code, tables' rules, emphasis and blank lines. */
export function condensed(text: string): string {
  const prose = text
    .replace(/^\s*(?:\S+ ){0,2}\S{1,12}[!！]\s+(?=\S)/, '')
    .replace(/```.*?```/gs, (code) => (code.length > 200 ? '[code]' : code))
    .replace(/^[ \t|:-]+$/gm, '')
    .replace(/(?<![/\w])\*\*([^*\n/]+)\*\*/g, '$1')
    .replace(/(?<!\s)\s*\n\s*/g, '\n')
    .replace(/ {2,}/g, ' ');
  return prose.trim() || text;
}

/**
 * `text` within about `bytes`, as the start of each of its parts: a plan says something else in each section, and the
 * next prompt may mean any item of a list. If they are too many, those in the middle go.
 */
export function abridged(text: string, bytes: number, partings = PARTINGS): string {
  if (byteLength(text) <= bytes) return text;
  const [parting, ...finer] = partings;
  if (!parting) return ending(text, bytes);
  const all = text
    .split(parting)
    .map((part) => part.trim())
    .filter(Boolean);
  if (all.length < (finer.length > 0 ? 3 : 2)) return abridged(text, bytes, finer);
  const most = Math.floor(bytes / (parting === PARTINGS[0] ? SECTION_BYTES : PART_BYTES));
  if (most < 2) return opening(text, bytes);

  const first = Math.ceil(most / 2);
  const parts = all.length > most ? [...all.slice(0, first), '…', ...all.slice(first - most)] : all;
  // Short parts leave room to the long ones.
  const shown = new Map<string, string>();
  let room = bytes;
  for (const [index, part] of parts.toSorted((a, b) => byteLength(a) - byteLength(b)).entries()) {
    const share = Math.floor(room / (parts.length - index)) - 1;
    const isLast = part === parts.at(-1);
    const short = isLast || share >= 2 * SECTION_BYTES ? abridged(part, share, finer) : opening(part, share);
    shown.set(part, short);
    room -= byteLength(short) + 1;
  }
  return parts.map((part) => shown.get(part)).join('\n');
}

/** The start of a paragraph, or else the question that it ends in, which is what the next prompt answers. */
function ending(text: string, bytes: number): string {
  const question = ASKS.test(text) ? (sentencesOf(text).at(-1) ?? '') : '';
  const room = bytes - byteLength(question) - 1;
  if (!question || room < 0) return opening(text, bytes);
  return room < LEAST_BYTES ? `… ${question}` : `${opening(text, room)} ${question}`;
}
