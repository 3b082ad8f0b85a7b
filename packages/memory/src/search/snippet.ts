import { printable } from '@carryon/core';
import { type Occurrence, occurrences } from './tally.ts';

export interface Snippet {
  /** One line that cannot drive a terminal. */
  snippet: string;
  /** Where the query's words stand in it, as UTF-16 offsets. */
  highlights: [start: number, end: number][];
}

export interface Pointers {
  /** Finds the terms that have weights. */
  find?(text: string): Occurrence[];
  /** What to show first, where the text has it. */
  exact?: readonly RegExp[];
}

/** About `length` characters of `text`, from where it holds the most of what `weights` asks for. */
export function snippetOf(
  text: string,
  weights: ReadonlyMap<string, number>,
  length: number,
  pointers: Pointers = {},
): Snippet {
  const { find = (within: string) => occurrences(within, weights), exact = [] } = pointers;
  const flat = printable(text.replaceAll('\0', ' ')).replace(/\s+/g, ' ').trim();
  const [match] = exact.map((pattern) => pattern.exec(flat)).filter((each) => each !== null);
  const [first, last] = match
    ? [match.index, match.index + Math.min(match[0].length, length)]
    : bestStretch(find(flat), weights, length * 0.8);
  const lead = Math.max(0, Math.floor((length - (last - first)) / 3));
  let start = Math.max(0, Math.min(first - lead, flat.length - length));
  let end = Math.min(flat.length, start + length);
  // Cut at a space where one is near. Chinese has none.
  const before = flat.indexOf(' ', start - 1);
  const after = flat.lastIndexOf(' ', end);
  if (start > 0 && before >= 0 && before < Math.min(first, start + 20)) start = before + 1;
  if (end < flat.length && after >= Math.max(last, end - 20)) end = after;

  const cut = flat.slice(start, end).replace(/\p{Surrogate}/gu, '');
  const snippet = `${start > 0 ? '…' : ''}${cut}${end < flat.length ? '…' : ''}`;
  const highlights: Snippet['highlights'] = [];
  for (const { start, end } of find(snippet).sort((a, b) => a.start - b.start)) {
    const previous = highlights.at(-1);
    if (previous && start <= previous[1]) previous[1] = Math.max(previous[1], end);
    else highlights.push([start, end]);
  }
  return { snippet, highlights };
}

/** Of the stretches no wider than `width`, the one with the weightiest terms; of those, the narrowest, then the first. */
function bestStretch(found: Occurrence[], weights: ReadonlyMap<string, number>, width: number): [number, number] {
  const inside = new Map<string, number>();
  let best = { weight: 0, start: 0, end: 0 };
  let weight = 0;
  let left = 0;
  for (const [right, { term, end }] of found.entries()) {
    if (!inside.get(term)) weight += weights.get(term) ?? 0;
    inside.set(term, (inside.get(term) ?? 0) + 1);
    for (let first = found[left]; first && left < right; first = found[++left]) {
      const count = inside.get(first.term) ?? 0;
      if (count === 1 && end - first.start <= width) break;
      inside.set(first.term, count - 1);
      if (count === 1) weight -= weights.get(first.term) ?? 0;
    }
    const start = found[left]?.start ?? 0;
    const gain = weight - best.weight;
    if (gain > 1e-9 || (gain > -1e-9 && end - start < best.end - best.start)) best = { weight, start, end };
  }
  return [best.start, best.end];
}
