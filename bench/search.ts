import { type Archive, search } from '@carryon/memory';
import { type Figure, median } from './figure.ts';
import { NODE_UNIT, nodeSeconds } from './process.ts';
import { withArchive } from './search-archive.ts';
import { generatedSession, SESSION_EVENTS, wordSource } from './words.ts';

const SIZES = [10_000, 100_000, 1_000_000];
const QUERIES = 60;
const RARE_WORD = 'quetzalcoatlus';

async function grow(archive: Archive, from: number, to: number, source: ReturnType<typeof wordSource>) {
  for (let number = from / SESSION_EVENTS; number < to / SESSION_EVENTS; number++) {
    const { session, events } = generatedSession(number, source);
    if (number === 0 && events[0]) events[0].text = `${source.words(20)} ${RARE_WORD}`;
    await archive.add(session, events);
  }
}

export async function cpuSeconds(run: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await run();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

/** The CPU time of a warm search over a growing archive of generated text. Queries have four words of that text. */
export function benchSearch(sizes = SIZES): Promise<Figure[]> {
  return withArchive(async (archive) => {
    const source = wordSource();
    const queries = Array.from({ length: QUERIES }, () => source.words(4));
    const figures: Figure[] = [];
    for (const [step, size] of sizes.entries()) {
      await grow(archive, sizes[step - 1] ?? 0, size, source);
      const node = nodeSeconds();
      for (const query of queries.slice(0, 10)) await search(archive, query);
      for (const [scope, project] of [['all projects'], ['one project', 'project-0']]) {
        const times: number[] = [];
        for (const query of queries) times.push(await cpuSeconds(() => search(archive, query, { project })));
        const name = `Search of ${size.toLocaleString('en')} events, ${scope}`;
        const target = size === 1_000_000 ? '3 or less' : undefined;
        figures.push(
          { name: `${name}, median`, value: median(times) / node, unit: NODE_UNIT, target },
          { name: `${name}, slowest`, value: Math.max(...times) / node, unit: NODE_UNIT },
        );
      }
    }
    const { hits } = await search(archive, `${RARE_WORD} w1 w2 w3`);
    const value = hits.findIndex(({ id }) => id === '0-0') + 1 || Number.POSITIVE_INFINITY;
    return [
      ...figures,
      { name: 'Rank of a rare word in the oldest session, among three common ones', value, unit: '', target: '1' },
    ];
  });
}
