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
/** Too many to be taken for typos. */
const UNKNOWN_WORDS = 'zzqqxx jjkkww yyzzqq wwxxzz vvqqzz';

const READ_AND_PARSE = `
  for (const name of fs.readdirSync(process.argv[1]))
    for (const line of fs.readFileSync(path.join(process.argv[1], name), 'utf8').split('\\n')) if (line) JSON.parse(line);`;

/** Runs the built CLI on copies of the transcripts in `folder`, as many as make `least` bytes. */
export function benchIngest(folder: string, least = CORPUS_BYTES): Promise<Figure[]> {
  return inScratchFolder((home) => {
    const corpus = join(home, 'corpus');
    const bytes = writeCorpus(folder, corpus, least);
    const rounds = range(ROUNDS).map((round) => ({
      baseline: measureNode(['-e', READ_AND_PARSE, corpus], home),
      ...measureNode([CLI, 'ingest', corpus], join(home, `round-${round}`)),
    }));
    const cost = typical(rounds.map(({ cpuSeconds, baseline }) => cpuSeconds / baseline.cpuSeconds));
    const elapsed = typical(rounds.map(({ cpuSeconds, wallSeconds }) => wallSeconds / cpuSeconds));
    const stored = statSync(join(home, 'round-0', 'carryon', 'store.db')).size;
    const peak = peakMegabytes([CLI, 'ingest', corpus], join(home, 'peak'));
    return [
      {
        name: `Ingest of ${Math.round(bytes / 1e6)} MB, CPU time`,
        ...cost,
        unit: '× read and parse',
        target: '6 or less',
      },
      { name: 'Elapsed', ...elapsed, unit: '× its CPU time', target: '0.65 or less' },
      { name: 'Store size', value: (100 * stored) / bytes, unit: '% of the transcripts', target: '18 or less' },
      { name: 'Peak memory', value: peak, unit: 'MB', target: 'under 300' },
    ];
  });
}

export function searchIn(place: Workplace, round: number) {
  const run = place.carryon(['search', QUERIES[round % QUERIES.length] ?? '', '--json']);
  if (JSON.parse(run.stdout).hits.length === 0) throw new Error('A search found nothing.');
  return run;
}

/** Whole runs of `carryon search`, in a project that all the transcripts belong to. */
export function benchSearchCommand(folder: string, least = CORPUS_BYTES): Promise<Figure[]> {
  return inScratchFolder((home) => {
    const place = new Workplace(home);
    const corpus = join(home, 'corpus');
    const megabytes = Math.round(writeCorpus(folder, corpus, least, place.project) / 1e6);
    place.carryon(['ingest', corpus]);
    return [
      ...againstNode(`A search of ${megabytes} MB of transcripts`, (round) => searchIn(place, round), '4 or less'),
      ...againstNode('One that finds nothing', () => place.carryon(['search', UNKNOWN_WORDS, '--json'])),
    ];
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
