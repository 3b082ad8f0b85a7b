import { describe, expect, it } from 'vitest';
import { lookUp, reject, search } from '../src/index.ts';
import { addSession, archiveOf, at, command, edit, idsFor, openArchive, prompt, reply } from './support.ts';

const later = (events, days = 1) =>
  events.map((event) => ({ ...event, at: new Date(Date.parse(at) + days * 864e5).toISOString() }));

function replace(id, path, before, after) {
  const input = { path, old_string: before, new_string: after };
  return [
    { id, at, kind: 'call', tool: 'Edit', input, action: { type: 'edit', paths: [path] } },
    { id: `${id}-result`, at, kind: 'result', call: id, tool: 'Edit', outcome: 'ok', text: 'ok' },
  ];
}

describe('text that stands as it was pasted comes first', () => {
  const noise = Array.from({ length: 3000 }, (_, line) => `compiled module${line}`).join('\n');

  it.each([
    ['Could not start application billing', 'could we start the billing application? It does not start'],
    ["Property 'total' does not exist on type 'Cart'", 'Does the total property exist on the cart type?'],
    ['BadMapError', 'a bad map gives an error, a BadZipFile error'],
    ['ould not start applicat', 'not start'],
  ])('%s, however long the output', async (line, rival) => {
    const archive = await archiveOf(rival);
    const whole = line.startsWith('ould') ? `C${line}ion` : line;
    await addSession(archive, 'log', command('run', 'make', `${noise}\n** ${whole}\n${noise}`));
    const [first] = (await search(archive, line)).hits;
    expect(first).toMatchObject({ id: 'run-result', exact: true, snippet: expect.stringContaining(line) });
  });

  it("and a path finds its own file's edit before another that names it", async () => {
    const archive = await archiveOf('Look at lib/tax/rates.ts and lib/tax/rates.ts');
    await addSession(archive, 's', [
      ...replace('other', '/shop/README.md', 'a', 'lib/tax/rates.ts'),
      ...replace('own', '/shop/lib/tax/rates.ts', 'a', 'b'),
    ]);
    expect((await idsFor(archive, 'lib/tax/rates.ts'))[0]).toBe('own');
  });
});

describe('a word that is mistyped or half typed', () => {
  const texts = [
    'Run dialyzer now',
    'The submodule needs a redirect',
    'The tokenizer is slow',
    'A token, a token',
    'I preferred that',
    'I prefer this',
    'Сломалась миграция',
    'call getUserById',
  ];

  it.each([
    ['dialyser', '0', 'dialyzer'],
    ['ialyzer', '0', 'dialyzer'],
    ['dialyzerr', '0', 'dialyzer'],
    ['submoduel redirct', '1', 'submodule'],
    ['tokeniz', '2', 'tokenizer'],
    ['миграцыя', '6', 'миграция'],
    ['getUsreById', '7', 'getUserById'],
  ])('%s is found, and it is said as what', async (query, id, meant) => {
    const { hits, corrections } = await search(await archiveOf(...texts), query);
    expect([hits[0], corrections[0].meant[0]]).toMatchObject([{ id, weak: false }, meant]);
  });

  it.each([
    ['basecom', 'baseCommit', 'baseCommitHash'],
    ['ignorec', 'ignore', 'ignoreCase'],
    ['shoulds', 'should shouldSave', 'shouldSkip'],
  ])('%s shows each word that it may be before any twice', async (query, common, rare) => {
    const filler = Array.from({ length: 200 }, (_, n) => `word${n}`).join(' ');
    const others = Array.from({ length: 20 }, (_, n) => `${common} and ${common} of item${n}`);
    const { hits } = await search(await archiveOf(`${common} ${filler} ${rare}`, ...others), query, { limit: 2 });
    expect(hits).toContainEqual(expect.objectContaining({ id: '0', snippet: expect.stringContaining(rare) }));
  });

  it('is found also if its stem is known', async () => {
    expect((await idsFor(await archiveOf(...texts), 'prefered'))[0]).toBe('4');
  });

  it('is not corrected on request, nor where only a filter hides it', async () => {
    const archive = await archiveOf('the cache is cold', 'the cachet');
    await addSession(archive, 'r', [reply('r', 'cachet')]);
    expect([
      await idsFor(archive, 'cahce', { correct: false }),
      await idsFor(archive, 'cache cold', { kinds: ['reply'] }),
    ]).toEqual([[], []]);
  });
});

it('marks a hit that holds little of the query as weak', async () => {
  const archive = await archiveOf('an error in the cart', 'rollback of the helm chart on kubernetes');
  expect((await search(archive, 'kubernetes helm chart rollback error')).hits.map(({ weak }) => weak)).toEqual([
    false,
    true,
  ]);
});

it('gives pages that go on where the last ended, and near-duplicates on request', async () => {
  const archive = await archiveOf(
    ...Array.from(
      { length: 70 },
      (_, n) => `${'refund '.repeat(1 + (n % 5))}of order${n} ${n % 3 ? 'is late' : 'late'}`,
    ),
  );
  const paged = [];
  for (let offset = 0; offset !== undefined; ) {
    const { hits, next } = await search(archive, 'late refund', { limit: 9, offset });
    paged.push(...hits.map(({ id }) => id));
    offset = next;
  }
  expect([paged, paged.length]).toEqual([await idsFor(archive, 'late refund', { limit: 99 }), 70]);

  const twice = await archiveOf('EISDIR: illegal operation', 'EISDIR: illegal operation');
  expect([await idsFor(twice, 'EISDIR'), await idsFor(twice, 'EISDIR', { collapse: false })]).toEqual([
    ['1'],
    ['1', '0'],
  ]);
});

describe('a hit is an exchange', () => {
  it('whose conclusion goes before the question and the wrong theory', async () => {
    const archive = await archiveOf('Something else');
    await addSession(archive, 's', [
      prompt('ask', 'The colours differ between the terminals'),
      reply('theory', 'The colours differ since the terminals use other themes'),
      prompt('no', 'They have the same theme'),
      reply('answer', 'One of the terminals raises the contrast, so the colours differ'),
    ]);
    const { hits } = await search(archive, 'why did colours differ in terminals');
    expect(hits[0]).toMatchObject({ id: 'answer', counterpart: { role: 'question', id: 'no' } });
    expect(hits.find(({ id }) => id === 'ask').counterpart).toMatchObject({ role: 'answer', id: 'theory' });
  });

  async function withFix() {
    const archive = await openArchive();
    const failure = 'src/cart.ts(3,1): error TS2551: Property total does not exist on type Cart';
    await addSession(archive, 's', [
      prompt('ask', 'Fix the tsc error'),
      ...command('first', 'npx tsc', failure, 'error'),
      reply('try', 'Let me fix the tsc error with a cast'),
      ...replace('cast', '/shop/src/view.ts', 'cart', 'cart as Cart'),
      ...command('second', 'npx tsc', failure, 'error'),
      ...replace('mend', '/shop/src/cart.ts', 'cart.total', 'cart.sum'),
      ...command('third', 'npx tsc --noEmit', ''),
      ...command('fourth', 'npx tsc', ''),
    ]);
    return archive;
  }

  it.each(['Property total does not exist', 'how did we fix the tsc error?'])(
    'of a failure and what cleared it: %s',
    async (query) => {
      const [{ counterpart }] = (await search(await withFix(), query)).hits;
      expect(counterpart).toMatchObject({ role: 'fix', id: 'mend', snippet: expect.stringContaining('cart.sum') });
    },
  );

  it('and a question about a day gives its requests', async () => {
    const archive = await archiveOf('On 2026-01-02 it will rain');
    await addSession(archive, 'day', later([prompt('ask', 'Add a cart'), reply('done', 'It has a cart now')], 1.5));
    expect((await search(archive, 'what did I do on 2026-01-02')).hits).toMatchObject([
      { id: 'ask', counterpart: { id: 'done' } },
    ]);
  });
});

describe('a hit says when the ground has moved', () => {
  async function movedIn({ text = undefined, commits = [], next = [] }) {
    const archive = await openArchive();
    await addSession(archive, 's', [
      prompt('ask', 'Round the refunds'),
      ...replace('e', '/shop/pay.ts', 'return sum', 'return round(sum)'),
    ]);
    if (next.length > 0) await addSession(archive, 't', later(next));
    const checkouts = { read: () => text, commitTimes: async () => commits };
    return (await search(archive, 'refunds', { checkouts })).hits[0].moved;
  }
  const soon = Date.parse(at) + 1000;

  it.each([
    [{ text: 'return round(sum)', commits: [soon] }, undefined],
    [{}, undefined],
    [{ text: 'return round(sum)', commits: [soon, soon] }, 'changed'],
    [{ text: 'return floor(total)' }, 'changed'],
    [{ text: '  return sum' }, 'reverted'],
    [{ text: null }, 'gone'],
    [{ next: replace('x', '/shop/pay.ts', 'a', 'b') }, 'changed'],
    [{ next: replace('x', '/shop/pay.ts', 'return round(sum)', 'return sum') }, 'reverted'],
  ])('with %j: %s', async (state, how) => {
    expect(await movedIn(state)).toEqual(how && [{ path: 'pay.ts', how }]);
  });

  it('or its edit was refused', async () => {
    const archive = await openArchive();
    await addSession(archive, 's', [
      ...edit('no', '/shop/a.ts', 'timeoutMs = 1', 'denied'),
      ...edit('yes', '/shop/b.ts', 'timeoutMs = 2'),
    ]);
    expect((await search(archive, 'timeoutMs')).hits.flatMap(({ id, unapplied }) => (unapplied ? id : []))).toEqual([
      'no',
    ]);
  });

  it('or the user has rejected it, until that is taken back', async () => {
    const archive = await openArchive();
    await addSession(archive, 's', [prompt('ask', 'Why the timeouts?'), reply('idea', 'Add retries')]);
    const reasons = async () => (await search(archive, 'timeouts')).hits.map(({ rejected }) => rejected);
    await reject(archive, await lookUp(archive.store, 'idea'), 'They hid the real fault');
    expect([await reasons(), (await archive.store.session('s')).updatedAt]).toEqual([['They hid the real fault'], at]);
    await reject(archive, await lookUp(archive.store, 'idea'));
    expect(await reasons()).toEqual([undefined]);
  });
});
