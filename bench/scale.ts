import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeCorpus } from './corpus.ts';
import { type Figure, range, typical } from './figure.ts';
import { CORPUS_BYTES, searchIn } from './ingest.ts';
import { EVENTS_A_TURN, LiveSession } from './live-session.ts';
import { inScratchFolder } from './process.ts';
import { Workplace } from './workplace.ts';

const ROUNDS = 11;
const SESSION_EVENTS = 5000;
const LINEAR = '10 or less';
const FLAT = 'about 1';

/** What `cost` gives for the large one over what it gives for the usual one, in interleaved pairs. */
async function growth<T>([usual, large]: [T, T], cost: (subject: T, round: number) => number | Promise<number>) {
  const ratios: number[] = [];
  for (const round of range(ROUNDS)) ratios.push((await cost(large, round)) / (await cost(usual, round)));
  return typical(ratios);
}

async function liveCosts(sessions: [LiveSession, LiveSession], unit: string): Promise<Figure[]> {
  const turn = await growth(sessions, (session) => session.cpuSeconds(5, () => session.turn()));
  const call = await growth(sessions, (session) => session.cpuSeconds(100, () => session.call()));
  return [
    { name: 'A tool call', ...call, unit, target: FLAT },
    { name: 'A turn, archived', ...turn, unit, target: FLAT },
  ];
}

/** The CPU time of a new engine, up to its answer to `start`. */
export async function startSeconds(place: Workplace): Promise<number> {
  const session = await new LiveSession(place).start();
  const { cpuSeconds } = await session.usage();
  await session.close();
  return cpuSeconds;
}

/** CPU time with 2 GB of transcripts against 200 MB, all of them in the project at hand. */
export function benchLargeArchive(transcripts: string): Promise<Figure[]> {
  const unit = '× with 200 MB';
  return inScratchFolder(async (folder) => {
    const fill = (times: number) => {
      const place = new Workplace(join(folder, `${times}`));
      const corpus = join(folder, 'corpus');
      const bytes = writeCorpus(transcripts, corpus, times * CORPUS_BYTES, place.project);
      const secondsAByte = place.carryon(['ingest', corpus]).cpuSeconds / bytes;
      rmSync(corpus, { recursive: true });
      return { place, secondsAByte };
    };
    const usual = fill(1);
    const large = fill(10);
    const places: [Workplace, Workplace] = [usual.place, large.place];
    const search = await growth(places, (place, round) => searchIn(place, round).cpuSeconds);
    const start = await growth(places, startSeconds);
    const sessions: [LiveSession, LiveSession] = [
      await new LiveSession(usual.place).start(),
      await new LiveSession(large.place).start(),
    ];
    const live = await liveCosts(sessions, unit);
    for (const session of sessions) await session.close();
    return [
      {
        name: 'Ingest of 2 GB',
        value: (10 * large.secondsAByte) / usual.secondsAByte,
        unit,
        target: `about ${LINEAR}`,
      },
      { name: '`carryon search`', ...search, unit, target: LINEAR },
      { name: "A session's start, the engine's included", ...start, unit, target: FLAT },
      ...live,
    ];
  });
}

/** CPU time in a live session of 50,000 events against one of 5,000. */
export function benchLongSession(): Promise<Figure[]> {
  const unit = '× with 5,000 events';
  return inScratchFolder(async (folder) => {
    const play = async (times: number) => {
      const place = new Workplace(join(folder, `${times}`));
      const session = await new LiveSession(place).start();
      const turns = Math.round((times * SESSION_EVENTS) / EVENTS_A_TURN);
      return { place, session, seconds: turns * (await session.cpuSeconds(turns, () => session.turn())) };
    };
    const usual = await play(1);
    const large = await play(10);
    const sessions: [LiveSession, LiveSession] = [usual.session, large.session];
    const replay = await growth(
      [usual, large],
      ({ place, session }) => place.carryon(['replay', '--session', session.id, '--print']).cpuSeconds,
    );
    const compaction = await growth(sessions, (session) =>
      session.cpuSeconds(1, () => session.turn().then(() => session.compact())),
    );
    const live = await liveCosts(sessions, unit);
    for (const session of sessions) await session.close();
    return [
      { name: 'The whole session of 50,000 events', value: large.seconds / usual.seconds, unit, target: LINEAR },
      { name: '`carryon replay`, with no handoff written yet', ...replay, unit, target: LINEAR },
      { name: 'A turn, then a compaction and its baton', ...compaction, unit, target: FLAT },
      ...live,
    ];
  });
}
