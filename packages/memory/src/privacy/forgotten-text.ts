import { hash, randomUUID } from 'node:crypto';
import type { Tombstone } from '@carryon/core';
import { inAnySpelling, plain, type Span } from './spellings.ts';

export type TextTombstone = Extract<Tombstone, { type: 'text' }>;

const FORGOTTEN = '[forgotten]';
const BASE = 1_000_003;

/** In lower case and of the same length, so that offsets carry over and no letter depends on its neighbours. */
const lower = (text: string) => text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');
const digestOf = (salt: string, text: string) => hash('sha256', salt + JSON.stringify(text));
/** Few enough bits to say little about the text, and enough that the digest is rarely needed. */
const sieveOf = (sum: number) => sum >>> 16;

/** A record by which {@link withoutForgotten} knows `text` in any case or spelling, and from which it cannot be read. */
export function textTombstone(text: string): TextTombstone {
  const wanted = lower(plain(text));
  const salt = randomUUID();
  let sum = 0;
  for (let index = 0; index < wanted.length; index++) sum = Math.imul(sum + wanted.charCodeAt(index), BASE);
  return { type: 'text', length: wanted.length, sieve: sieveOf(sum), salt, digest: digestOf(salt, wanted) };
}

export function withoutForgotten(text: string, tombstones: readonly TextTombstone[]): string {
  const longest = Math.max(0, ...tombstones.map(({ length }) => length));
  const find = (spelled: string) => {
    const lowered = lower(spelled);
    return tombstones.flatMap((tombstone) => occurrences(lowered, tombstone));
  };
  return text
    .split(FORGOTTEN)
    .flatMap((part) => around(part, inAnySpelling(part, longest, find)))
    .join(FORGOTTEN);
}

/** What is left of `text` between spans, which may overlap. */
function around(text: string, spans: Span[]): string[] {
  const parts: string[] = [];
  let from = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= from) parts.push(text.slice(from, start));
    from = Math.max(from, end);
  }
  return [...parts, text.slice(from)];
}

/** Found with a rolling sum, as in Rabin and Karp's search. */
function occurrences(lowered: string, { length, sieve, salt, digest }: TextTombstone): Span[] {
  if (lowered.length < length) return [];
  let leaving = 1;
  for (let index = 0; index < length; index++) leaving = Math.imul(leaving, BASE);

  const spans: Span[] = [];
  let from = 0;
  for (let end = 1, sum = 0; end <= lowered.length; end++) {
    const start = end - length;
    if (start > 0) sum -= Math.imul(lowered.charCodeAt(start - 1), leaving);
    sum = Math.imul(sum + lowered.charCodeAt(end - 1), BASE);
    if (start < from || sieveOf(sum) !== sieve || digestOf(salt, lowered.slice(start, end)) !== digest) continue;
    spans.push([start, end]);
    from = end;
  }
  return spans;
}
