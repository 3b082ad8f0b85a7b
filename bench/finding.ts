import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { claudeReader } from '@carryon/adapter-claude/node';
import type { Embedder, StoredEvent } from '@carryon/core';
import { type Archive, embedArchive, eventPages, search } from '@carryon/memory';
import { eventBody } from '@carryon/memory/internal';
import fc from 'fast-check';
import type { Figure } from './figure.ts';
import { withArchive } from './search-archive.ts';

const SAMPLE = 300;
const SEED = Number(process.env.BENCH_SEED ?? 16);
const ERROR_LINE = /\b(?:error|failed|failure|fatal|panic|cannot|undefined|not found|exception)\b/i;
const RARE_LENGTH = 9;
const CUT_LENGTH = 7;

const sampleOf = <T>(all: T[]) =>
  fc.sample(
    fc.shuffledSubarray(all, { minLength: Math.min(SAMPLE, all.length), maxLength: Math.min(SAMPLE, all.length) }),
    { seed: SEED, numRuns: 1 },
  )[0] ?? [];

/** How well search finds pasted errors, and mistyped or half-typed words, in the Claude Code transcripts in `folder`. */
export function benchFinding(folder: string, embedder?: Embedder): Promise<Figure[]> {
  return withArchive(async (archive) => {
    await ingestAll(archive, folder);
    if (embedder) await embedArchive(archive, embedder);
    const events: StoredEvent[] = [];
    for (const { id } of await archive.store.sessions())
      for await (const page of eventPages(archive.store, id)) events.push(...page);
    const texts = new Map(events.map((event) => [event.id, eventBody(event)]));

    const lines = sampleOf(errorLines(events));
    const firsts = await inTurn(lines, async (line) =>
      texts.get((await search(archive, line, { embedder })).hits[0]?.id ?? '')?.includes(line),
    );

    const holders = holdersOfWords(events);
    const rare = sampleOf(
      [...holders]
        .filter(([word, sessions]) => word.length >= RARE_LENGTH && sessions.size === 1)
        .map(([word]) => word),
    );
    const ranksOf = (respell: (word: string, index: number) => string) =>
      inTurn(rare, async (word, index) =>
        (await search(archive, respell(word, index), { embedder })).hits.findIndex(({ sessionId }) =>
          holders.get(word)?.has(sessionId),
        ),
      );
    const slip = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...'abcdefghijklmnopqrstuvwxyz'));
    const slips = fc.sample(slip, { seed: SEED, numRuns: rare.length, unbiased: true });
    const mistyped = await ranksOf((word, index) => withSlip(word, ...(slips[index] ?? [0, 0, 'a'])));
    const cut = await ranksOf((word) => word.slice(0, CUT_LENGTH));
    // Seven letters such as `session` begin many words, and no search can tell which was meant.
    const isTelling = (word = '') =>
      new Set(
        [...holders].flatMap(([other, sessions]) => (other.startsWith(word.slice(0, CUT_LENGTH)) ? [...sessions] : [])),
      ).size === 1;

    const found = (name: string, ranks: number[]) => [
      share(
        `${name} that find their session in ten hits`,
        ranks.map((rank) => rank >= 0),
        '97 or more',
      ),
      share(
        'The same, in the first hit',
        ranks.map((rank) => rank === 0),
      ),
    ];
    return [
      share('Error lines that first find an event with them', firsts, '98 or more'),
      ...found('Mistyped rare words', mistyped),
      ...found('Rare words cut to seven letters', cut),
      ...found(
        'Those whose seven letters begin no word of another session',
        cut.filter((_, index) => isTelling(rare[index])),
      ),
    ];
  });
}

function share(name: string, results: unknown[], target?: string): Figure {
  return {
    name: `${name}, of ${results.length}`,
    value: (100 * results.filter(Boolean).length) / results.length,
    unit: '%',
    target,
  };
}

async function inTurn<T, Result>(cases: T[], run: (each: T, index: number) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, each] of cases.entries()) results.push(await run(each, index));
  return results;
}

export async function ingestAll(archive: Archive, folder: string): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'carryon-bench-'));
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((each) => /\.jsonl(?:\.gz)?$/.test(each))
    .sort()) {
    const bytes = readFileSync(join(folder, name));
    const path = join(scratch, basename(name, '.gz'));
    writeFileSync(path, name.endsWith('.gz') ? gunzipSync(bytes) : bytes);
    await archive.ingest(claudeReader({}), path);
  }
  rmSync(scratch, { recursive: true });
}

/** The distinct lines of tools' output that speak of an error. */
function errorLines(events: StoredEvent[]): string[] {
  const lines = events.flatMap((event) => (event.kind === 'result' ? event.text.split('\n') : []));
  const trimmed = lines.map((line) => line.replace(/^ *\d+[→\t]/, '').trim());
  return [...new Set(trimmed.filter((line) => line.length >= 20 && line.length <= 200 && ERROR_LINE.test(line)))];
}

/** For each word, the sessions that have it. */
function holdersOfWords(events: StoredEvent[]): Map<string, Set<string>> {
  const holders = new Map<string, Set<string>>();
  for (const event of events) {
    for (const word of eventBody(event)
      .toLowerCase()
      .match(/\b[a-z]{7,30}\b/g) ?? [])
      holders.set(word, (holders.get(word) ?? new Set<string>()).add(event.sessionId));
  }
  return holders;
}

/** With a letter left out, added or changed, or two swapped. */
function withSlip(word: string, place: number, kind: number, letter: string): string {
  const at = place % (word.length - 1);
  const [before, first, second, after] = [word.slice(0, at), word.charAt(at), word.charAt(at + 1), word.slice(at + 2)];
  return before + [second, letter + first + second, letter + second, second + first][kind] + after;
}
