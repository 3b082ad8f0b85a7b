import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { filesHolding, randomText } from '../test-support/secrets.ts';
import { Transcript } from '../test-support/transcript.ts';
import { writeCorpus } from './corpus.ts';
import { type Figure, range, typical } from './figure.ts';
import { CORPUS_BYTES } from './ingest.ts';
import { LiveSession } from './live-session.ts';
import { inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

const ROUNDS = 9;
const LATER_TURNS = 5;
const GAP_MS = 100;

/** In seconds: a turn, the slowest of those after it, and the engine's CPU time for them and for all that they set off. */
type Cost = Record<'first' | 'next' | 'cpu', number>;

const login = (field: string, value: string) => `{"${field}": "${value}", "expires_in": 3600}`;
const newValue = () => `Zq7${randomText(37)}`;

/** What meeting a new token adds to a turn, with 200 MB and with 2 GB of transcripts in the project. */
export async function benchNewSecret(transcripts: string): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [size, times] of [['200 MB', 1] as const, ['2 GB', 10] as const]) {
    await inScratchFolder(async (folder) => {
      const place = new Workplace(join(folder, 'home'));
      const corpus = join(folder, 'corpus');
      writeCorpus(transcripts, corpus, times * CORPUS_BYTES, place.project);
      place.carryon(['ingest', corpus]);
      rmSync(corpus, { recursive: true });
      figures.push(...(await measureNewSecrets(place, size)));
    });
  }
  return figures;
}

async function measureNewSecrets(place: Workplace, size: string): Promise<Figure[]> {
  // No rule knows these until a turn shows them under a telling name.
  const stored = range(ROUNDS).map(newValue);
  const earlier = new Transcript(undefined, { cwd: place.project });
  for (const value of stored) earlier.user(`Try ${value} on staging`);
  place.carryon(['ingest', earlier.save(join(place.home, 'earlier.jsonl'))]);
  const shown = place.carryon(['export', '--session', earlier.sessionId]).stdout;
  if (!stored.every((value) => shown.includes(value))) throw new Error('A value was masked before its time.');

  const session = await new LiveSession(place).start();
  const secondsFor = async (output: string) => {
    const start = performance.now();
    await session.turnPrinting(output);
    return (performance.now() - start) / 1000;
  };
  const cost = async (output: string) => {
    const before = await session.cpuSecondsAtRest();
    const first = await secondsFor(output);
    // What the engine has put off must not hold up these either.
    let next = 0;
    for (const _ of range(LATER_TURNS)) next = Math.max(next, await sleep(GAP_MS).then(() => secondsFor('Done.')));
    return { first, next, cpu: (await session.cpuSecondsAtRest()) - before };
  };
  const extra = async (values: string[]) => {
    const pairs: [met: Cost, plain: Cost][] = [];
    for (const value of values)
      pairs.push([await cost(login('access_token', value)), await cost(login('region', 'eu-west-1'))]);
    return (clock: keyof Cost) => typical(pairs.map(([met, plain]) => met[clock] - plain[clock]));
  };
  await cost('Warming up.');
  const cases = [
    ['a new token', await extra(range(ROUNDS).map(newValue))],
    ['a token that the archive holds', await extra(stored)],
  ] as const;
  await session.close();
  if (stored.some((value) => filesHolding(place.env.CARRYON_HOME, value.toLowerCase()).length > 0))
    throw new Error('A token is still in the index.');

  return cases.flatMap(([what, more]) => [
    { name: `${size}, ${what}: the turn, elapsed`, ...more('first'), unit: 's more', target: '0.3 or less' },
    { name: 'The slowest of the next five turns', ...more('next'), unit: 's more' },
    { name: 'CPU time until the engine rests', ...more('cpu'), unit: 's more', target: '1 or less' },
  ]);
}
