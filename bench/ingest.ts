import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Figure, median } from './figure.ts';
import { CLI, inScratchFolder, measureNode } from './process.ts';

const CORPUS_BYTES = 200e6;
const HUGE_BYTES = 1e9;
const ROUNDS = 3;
const UUID_START = /[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})/g;

const READ_AND_PARSE = `
  for (const name of fs.readdirSync(process.argv[1]))
    for (const line of fs.readFileSync(path.join(process.argv[1], name), 'utf8').split('\\n')) if (line) JSON.parse(line);`;

function claudeTranscripts(folder: string): string[] {
  const texts = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .filter((text) => text.includes('"parentUuid"'));
  if (texts.length === 0) throw new Error(`${folder} holds no Claude Code transcript.`);
  return texts;
}

/** The same transcript with other ids, so that none of it is skipped as already stored. */
function renumbered(text: string, copy: number): string {
  return text.replace(UUID_START, copy.toString(16).padStart(8, '0')).replaceAll('"toolu_', `"toolu_${copy}`);
}

/** Fills `corpus` with copies of the transcripts in `folder`, up to at least `least` bytes, and returns how many. */
export function writeCorpus(folder: string, corpus: string, least: number): number {
  const transcripts = claudeTranscripts(folder);
  let bytes = 0;
  for (let copy = 0; bytes < least; copy++) {
    for (const [index, text] of transcripts.entries()) {
      writeFileSync(join(corpus, `${copy}-${index}.jsonl`), renumbered(text, copy));
      bytes += statSync(join(corpus, `${copy}-${index}.jsonl`)).size;
    }
  }
  return bytes;
}

function speed(folder: string, home: string): Figure[] {
  const corpus = join(home, 'corpus');
  mkdirSync(corpus);
  const bytes = writeCorpus(folder, corpus, CORPUS_BYTES);
  const ratios = Array.from({ length: ROUNDS }, (_, round) => {
    const baseline = measureNode(['-e', READ_AND_PARSE, corpus], home);
    return measureNode([CLI, 'ingest', corpus], join(home, `round-${round}`)).cpuSeconds / baseline.cpuSeconds;
  });
  const stored = statSync(join(home, 'round-0', 'carryon', 'store.db')).size;
  return [
    {
      name: 'Ingest of 200 MB, CPU time of the whole process',
      value: median(ratios),
      unit: '× read and parse',
      target: '6 or less',
    },
    { name: 'Store size', value: (100 * stored) / bytes, unit: '% of the transcripts', target: '18 or less' },
  ];
}

function memory(folder: string, home: string): Figure[] {
  const path = join(home, 'huge.jsonl');
  const all = claudeTranscripts(folder).join('');
  writeFileSync(path, '');
  for (let copy = 0; statSync(path).size < HUGE_BYTES; copy++) {
    appendFileSync(path, renumbered(all, copy).replace(/"sessionId": ?"[^"]+"/g, '"sessionId":"huge"'));
  }
  const peak = (...args: string[]) => ({
    value: measureNode([CLI, ...args], home).peakMegabytes,
    unit: 'MB',
    target: 'under 300',
  });
  return [
    { name: 'Peak memory, ingest of one 1 GB transcript', ...peak('ingest', path) },
    { name: 'Peak memory, its baton', ...peak('replay', '--session', 'huge', '--print') },
  ];
}

/** Runs the built CLI on copies of the transcripts in `folder`. */
export function benchIngest(folder: string): Figure[] {
  return [speed, memory].flatMap((measure) => inScratchFolder((home) => measure(folder, home)));
}
