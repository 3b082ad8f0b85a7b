import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Figure, median } from './figure.ts';
import { CLI, inScratchFolder, measureNode } from './process.ts';

const [SMALL, LARGE] = [500, 5000];
const ROUNDS = 5;

/**
 * A repository with a neglected knowledge base, the same in every run. Words and tags have Zipf's distribution, so some
 * tags are on most entries, and the numbers of tags and of cited files grow with that of the entries.
 */
function writeRepository(root: string, entries: number): void {
  let state = 1;
  const random = () => {
    state = (state * 48_271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
  const below = (limit: number) => Math.floor(random() * limit);
  const word = (vocabulary: number) =>
    (Math.floor(vocabulary ** random()) * 7919).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'.charAt(+digit));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  };
  for (let number = 0; number < entries; number++) {
    if (number % 5 === 0) write(`src/${number / 5}.ts`, '');
    const page = [
      `---\ntitle: ${word(20_000)} ${word(20_000)}`,
      `updated: ${new Date(Date.now() - below(200) * 86_400_000).toISOString().slice(0, 10)}`,
      `tags: [${Array.from({ length: 3 }, () => `on-${word(entries / 5)}`).join(', ')}]`,
      // One link and one citation in eleven lead nowhere.
      `see: [notes/${below(entries * 1.1)}]\nref: [src/${below(entries * 0.22)}.ts]\n---`,
      `${Array.from({ length: 150 }, () => word(20_000)).join(' ')} [more](${below(entries)}.md)\n`,
    ];
    write(`.carryon/knowledge/notes/${number}.md`, page.join('\n'));
  }
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0'];
  for (const args of [['init'], ['add', '-A'], [...identity, 'commit', '-m', 'Start']])
    execFileSync('git', args, { cwd: root, env, stdio: 'ignore' });
}

/** The CPU time of whole runs of the CLI, on so many entries. */
function measure(entries: number) {
  return inScratchFolder((home) => {
    const cwd = join(home, 'project');
    mkdirSync(cwd);
    if (entries > 0) writeRepository(cwd, entries);
    const run = (...args: string[]) => measureNode([CLI, ...args, '--json'], home, { cwd, statuses: [0, 1] });
    const typical = (...args: string[]) => median(Array.from({ length: ROUNDS }, () => run(...args).cpuSeconds));
    const reviewed = JSON.parse(run('note', 'review').stdout).statistics.entries;
    if (reviewed !== entries) throw new Error(`The review saw ${reviewed} of ${entries} entries.`);
    const firstSearch = run('search', 'more').cpuSeconds;
    return { review: typical('note', 'review'), firstSearch, search: typical('search', 'more') };
  });
}

export function benchReview(): Figure[] {
  const [none, small, large] = [measure(0), measure(SMALL), measure(LARGE)];
  const node = inScratchFolder((home) =>
    median(Array.from({ length: 11 }, () => measureNode(['-e', '0'], home).cpuSeconds)),
  );
  const growth = (large.review - none.review) / (small.review - none.review);
  const unit = '× node -e 0';
  return [
    {
      name: 'Review of 5,000 entries, less start-up',
      value: growth,
      unit: '× that of 500',
      target: 'about 10 or less',
    },
    { name: 'Review of 500 entries', value: small.review / node, unit },
    { name: 'Review of 5,000 entries', value: large.review / node, unit },
    { name: 'First search of 5,000 entries', value: large.firstSearch / node, unit },
    { name: 'Later searches of 5,000 entries', value: large.search / node, unit },
    { name: 'Search of no entries', value: none.search / node, unit },
  ];
}
