/** Ways to shorten a text for a reader who can fetch the rest. */
import { ASKS } from '../fold/wording.ts';
import { byteLength, clip, oneLine } from '../text.ts';

/** Less than this of a line or a section says too little. */
const LEAST_BYTES = 60;
const HEADING = /^(?=#{1,3} |\d+\. \S.*:\W*$)/m;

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

/** The start of each section of a document, since a plan or a summary says something else in each. */
export function abridged(text: string, bytes: number): string {
  if (byteLength(text) <= bytes) return text;
  // A question at the end is what the next prompt answers.
  if (ASKS.test(text)) return clip(text, bytes);
  const all = text
    .split(HEADING)
    .map((section) => section.trim())
    .filter(Boolean);
  const sections = all.slice(0, Math.max(1, Math.floor(bytes / (LEAST_BYTES * 3))));
  const shares = new Map<string, number>();
  let room = bytes;
  for (const [index, section] of sections.toSorted((a, b) => byteLength(a) - byteLength(b)).entries()) {
    const share = Math.min(byteLength(section) + 1, Math.floor(room / (sections.length - index)));
    shares.set(section, share);
    room -= share;
  }
  // What short sections leave over goes to those that were passed over.
  const rest = all.slice(sections.length).join('\n');
  const shown = sections.map((section) => opening(section, (shares.get(section) ?? 0) - 1));
  return [...shown, ...(rest && room >= LEAST_BYTES ? [opening(rest, room)] : [])].join('\n');
}
