import { hash } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { countTerms } from '../../search/tally.ts';
import { type Entry, isEntryFile, readEntry } from '../entries/entry.ts';
import { namedLinks, stemOf } from '../entries/links.ts';
import type { Filed } from '../entries/read.ts';
import { replaceFile } from '../files/replace.ts';
import { readEach, type Shelf } from '../files/shelf.ts';
import type { Library } from '../library.ts';

/**
 * What is known of a file without reading it. It holds no text, only hashes of masked words, so it never has to be
 * masked again; whatever is shown is read from the file.
 */
interface Card extends Pick<Entry, 'kind' | 'status' | 'updated' | 'pinned'> {
  /** Of the last part of its name, and of those that it links to. */
  key: number;
  links: number[];
  /** Ascending. Each is a term's hash, with how often it occurs in the lowest bits. */
  terms: Uint32Array;
  length: number;
}

/** `stamp` changes whenever the file does. */
export type Catalogued = Filed & Card & { stamp: string };

/** Raise it when cards, or the way that words become terms, change. */
const FORMAT = 1;
const COUNTS = 16;
const WEIGHTS = { title: 3, tags: 2, body: 1 };

/** FNV-1a, with the bits for a count left clear. */
export function keyOf(term: string): number {
  let sum = 0x811c9dc5;
  for (let index = 0; index < term.length; index++) sum = Math.imul(sum ^ term.charCodeAt(index), 0x01000193);
  return (sum >>> 0) - ((sum >>> 0) % COUNTS);
}

/** How often the term with this key occurs in a card's file. */
export function countIn({ terms }: Card, key: number): number {
  let low = 0;
  let high = terms.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((terms[middle] ?? 0) < key) low = middle + 1;
    else high = middle;
  }
  const count = (terms[low] ?? key) - key;
  return count < COUNTS ? count : 0;
}

/** What an entry is found by. */
export const wordsIn = ({ title, tags, ref = [], body }: Entry) => ({
  title,
  tags: [...tags, ...ref].join(' '),
  body,
});

function cardOf(entry: Entry): Card {
  const { kind, status, updated, pinned } = entry;
  const counts = new Map<string, number>();
  const words = wordsIn(entry);
  for (const part of ['title', 'tags', 'body'] as const)
    countTerms(words[part], (term, count) => counts.set(term, (counts.get(term) ?? 0) + count * WEIGHTS[part]));
  return {
    kind,
    status,
    updated,
    pinned,
    key: keyOf(stemOf(entry.name)),
    links: namedLinks(entry).map((link) => keyOf(stemOf(link))),
    terms: Uint32Array.from(counts, ([term, count]) => keyOf(term) + Math.min(count, COUNTS - 1)).sort(),
    length: [...counts.values()].reduce((sum, count) => sum + count, 0),
  };
}

/** It changes whenever the file does, also if its size and time are kept. */
const stampOf = (file: string, { size, mtimeMs, ctimeMs }: Stats) =>
  hash('sha1', `${file} ${size} ${mtimeMs} ${ctimeMs}`, 'base64url').slice(0, 16);

/** Where something is kept that has been worked out from a shelf's files. `format` tells one such thing from another. */
export const derivedPath = (library: Library, shelf: Shelf, format: string | number) =>
  join(library.options.home, 'catalogues', hash('sha256', `${format} ${shelf.root}`).slice(0, 24));

export function loadDerived<T>(path: string): Map<string, T> {
  try {
    return new Map(deserialize(readFileSync(path)));
  } catch {
    // It is missing or damaged, and holds nothing that the files do not.
    return new Map();
  }
}

export function saveDerived(path: string, byStamp: Map<string, unknown>): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, serialize(byStamp), { mode: 0o600, fsync: false });
  } catch {
    // In a sandbox, or on a full disk, the next search reads those files again.
  }
}

export interface Catalogue {
  cards: Catalogued[];
  /** How many files there was no time to read. */
  unread: number;
  problems: string[];
}

/**
 * The cards of every file on these shelves, as the files are now. It costs a `stat` for each, and reads those that have
 * changed, the latest first. After `patienceMs` it leaves the rest for next time.
 */
export function catalogue(library: Library, shelves: Shelf[], patienceMs = Number.POSITIVE_INFINITY): Catalogue {
  const parts = shelves.map((shelf) => refresh(library, shelf, patienceMs));
  return {
    cards: parts.flatMap(({ cards }) => cards),
    unread: parts.reduce((sum, { unread }) => sum + unread, 0),
    problems: parts.flatMap(({ problems }) => problems),
  };
}

function refresh(library: Library, shelf: Shelf, patienceMs: number): Catalogue {
  const files = shelf
    .files()
    .filter(isEntryFile)
    .flatMap((file) => {
      const stat = lstatSync(shelf.pathOf(file), { throwIfNoEntry: false });
      return stat ? { file, stamp: stampOf(file, stat), changedAt: stat.mtimeMs } : [];
    });
  const path = derivedPath(library, shelf, FORMAT);
  const saved = loadDerived<Card>(path);
  const stamps = new Set(files.map(({ stamp }) => stamp));
  const present = new Map([...saved].filter(([stamp]) => stamps.has(stamp)));
  const kept = present.size;

  const deadline = performance.now() + patienceMs;
  const changed = files.filter(({ stamp }) => !present.has(stamp)).sort((a, b) => b.changedAt - a.changedAt);
  const { problems } = readEach(changed, ({ file, stamp }) => {
    if (performance.now() <= deadline) present.set(stamp, cardOf(readEntry(shelf, file)));
  });
  if (present.size !== kept || kept !== saved.size) saveDerived(path, present);
  const cards = files.flatMap(({ file, stamp }) => {
    const card = present.get(stamp);
    return card ? { ...card, shelf, file, stamp } : [];
  });
  return { cards, unread: files.length - cards.length - problems.length, problems };
}
