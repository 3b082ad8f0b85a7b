import { type Figure, median, range } from './figure.ts';
import { inScratchFolder, NODE_UNIT, nodeSeconds } from './process.ts';
import { startSeconds } from './scale.ts';
import { Workplace } from './workplace.ts';

const SMALL = 500;
const LARGE = 5000;
const ROUNDS = 5;

/**
 * A repository with a neglected knowledge base, the same in every run. Words and tags have Zipf's distribution, so some
 * tags are on most entries, and the numbers of tags and of cited files grow with that of the entries.
 */
function writeRepository(place: Workplace, entries: number): void {
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
  const below = (limit: number) => Math.floor(random() * limit);
  const word = (vocabulary: number) =>
    (Math.floor(vocabulary ** random()) * 7919).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(+digit));
  for (let number = 0; number < entries; number++) {
    if (number % 5 === 0) place.write(`src/${number / 5}.ts`, '');
    const page = [
      `---\ntitle: ${word(20_000)} ${word(20_000)}`,
      `updated: ${new Date(Date.now() - below(200) * 86_400_000).toISOString().slice(0, 10)}`,
      `tags: [${Array.from({ length: 3 }, () => `on-${word(entries / 5)}`).join(', ')}]`,
      // One link and one citation in eleven lead nowhere.
      `see: [notes/${below(entries * 1.1)}]\nref: [src/${below(entries * 0.22)}.ts]\n---`,
      `${Array.from({ length: 150 }, () => word(20_000)).join(' ')} [more](${below(entries)}.md)\n`,
    ];
    place.write(`.carryon/knowledge/notes/${number}.md`, page.join('\n'));
  }
  place.commit();
}

/** The CPU time of whole runs of the CLI on so many entries, as multiples of `node -e 0`. */
function measure(entries: number) {
  return inScratchFolder(async (home) => {
    const place = new Workplace(home);
    if (entries > 0) writeRepository(place, entries);
    const run = (...args: string[]) => place.carryon([...args, '--json'], { statuses: [0, 1] });
    const once = (...args: string[]) => run(...args).cpuSeconds / nodeSeconds();
    const typical = (...args: string[]) => median(range(ROUNDS).map(() => once(...args)));
    const reviewed = JSON.parse(run('note', 'review').stdout).statistics.entries;
    if (reviewed !== entries) throw new Error(`The review saw ${reviewed} of ${entries} entries.`);
    const firstSearch = once('search', 'more');
    const starts: number[] = [];
    for (const _ of range(ROUNDS)) starts.push((await startSeconds(place)) / nodeSeconds());
    return { review: typical('note', 'review'), firstSearch, search: typical('search', 'more'), start: median(starts) };
  });
}

export async function benchReview(): Promise<Figure[]> {
  const none = await measure(0);
  const small = await measure(SMALL);
  const large = await measure(LARGE);
  const growth = (large.review - none.review) / (small.review - none.review);
  const unit = NODE_UNIT;
  return [
    {
      name: 'Review of 5,000 entries, less start-up',
      value: growth,
      unit: '× that of 500',
      target: 'about 10 or less',
    },
    { name: 'Review of 500 entries', value: small.review, unit },
    { name: 'Review of 5,000 entries', value: large.review, unit },
    { name: 'First search of 5,000 entries', value: large.firstSearch, unit },
    { name: 'Later searches of 5,000 entries', value: large.search, unit },
    { name: 'Search of no entries', value: none.search, unit },
    {
      name: "A session's start with 5,000 entries",
      value: large.start / small.start,
      unit: '× with 500',
      target: '10 or less',
    },
  ];
}
