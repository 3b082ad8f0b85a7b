import { appendFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeTranscripts, renumbered, writeCorpus } from './corpus.ts';
import { type Figure, range, typical } from './figure.ts';
import { againstNode, CLI, inScratchFolder, measureNode, peakMegabytes } from './process.ts';
import { Workplace } from './workplace.ts';

export const CORPUS_BYTES = 200e6;
const HUGE_BYTES = 1e9;
const ROUNDS = 5;

/** Words that any coding session holds, so that each query has many candidates to rank. */
const QUERIES = ['why does the test fail', 'import error in the build', 'read the config file', 'rename a function'];

const READ_AND_PARSE = `
  for (const name of fs.readdirSync(process.argv[1]))
    for (const line of fs.readFileSync(path.join(process.argv[1], name), 'utf8').split('\\n')) if (line) JSON.parse(line);`;

/** Runs the built CLI on copies of the transcripts in `folder`. */
export function benchIngest(folder: string): Promise<Figure[]> {
  return inScratchFolder((home) => {
    const corpus = join(home, 'corpus');
    const bytes = writeCorpus(folder, corpus, CORPUS_BYTES);
    const ratios = range(ROUNDS).map((round) => {
      const baseline = measureNode(['-e', READ_AND_PARSE, corpus], home);
      return measureNode([CLI, 'ingest', corpus], join(home, `round-${round}`)).cpuSeconds / baseline.cpuSeconds;
    });
    const stored = statSync(join(home, 'round-0', 'carryon', 'store.db')).size;
    return [
      { name: 'Ingest of 200 MB, CPU time', ...typical(ratios), unit: '× read and parse', target: '6 or less' },
      { name: 'Store size', value: (100 * stored) / bytes, unit: '% of the transcripts', target: '18 or less' },
    ];
  });
}

export function searchIn(place: Workplace, round: number) {
  const run = place.carryon(['search', QUERIES[round % QUERIES.length] ?? '', '--json']);
  if (JSON.parse(run.stdout).hits.length === 0) throw new Error('A search found nothing.');
  return run;
}

/** Whole runs of `carryon search`, in a project that all the transcripts belong to. */
export function benchSearchCommand(folder: string): Promise<Figure[]> {
  return inScratchFolder((home) => {
    const place = new Workplace(home);
    const corpus = join(home, 'corpus');
    writeCorpus(folder, corpus, CORPUS_BYTES, place.project);
    place.carryon(['ingest', corpus]);
    return againstNode('`carryon search` on 200 MB of transcripts', (round) => searchIn(place, round), '4 or less');
  });
}

export function benchHugeTranscript(folder: string): Promise<Figure[]> {
  return inScratchFolder((home) => {
    const path = join(home, 'huge.jsonl');
    const all = claudeTranscripts(folder).join('');
    writeFileSync(path, '');
    for (let copy = 0; statSync(path).size < HUGE_BYTES; copy++) {
      appendFileSync(path, renumbered(all, copy).replace(/"sessionId": ?"[^"]+"/g, '"sessionId":"huge"'));
    }
    const peak = (...args: string[]) => ({
      value: peakMegabytes([CLI, ...args], home),
      unit: 'MB',
      target: 'under 300',
    });
    return [
      { name: 'Peak memory, ingest of one 1 GB transcript', ...peak('ingest', path) },
      { name: 'Peak memory, its baton', ...peak('replay', '--session', 'huge', '--print') },
    ];
  });
}
