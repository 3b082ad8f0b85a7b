import { describe, expect, it } from 'vitest';
import { fc } from '../../../test-support/seed.ts';
import { search } from '../src/index.ts';
import { addSession, archiveOf, at, command, edit, idsFor, openArchive, place, prompt, reply } from './support.ts';

describe('a query', () => {
  it.each([
    ['stems', 'migrating databases', 'The database migration is done'],
    ['irregular forms', 'what did we break?', 'That commit broke it'],
    ['part of a camelCase name', 'getUser', 'call getUserById(id)'],
    ['a name in another style', 'max_retry_count', 'maxRetryCount = 3'],
    ['a word after an acronym', 'server', 'new HTTPServer()'],
    ['a path', 'auth/login.ts', 'Edited /shop/src/auth/login.ts'],
    ['no accents', 'cafe zurich strasse', 'Café in Zürich, Straße 1'],
    ['decomposed accents', 'résumé', 're\u0301sume\u0301'],
    ['two Chinese characters', '缓存', '我们修复了Redis缓存问题'],
    ['Latin text inside Chinese', 'redis', '我们修复了Redis缓存问题'],
    ['one Chinese character', '锁', '数据库死锁'],
    ['Japanese', '認証', 'ユーザー認証のバグ'],
    ['half-width kana', 'ﾊﾞｸﾞ', 'ユーザー認証のバグ'],
    ['Korean before a particle', '배포', '어제 배포를 했다'],
    ['Cyrillic in another case', 'ОШИБКА', 'ошибка сборки'],
    ['a short commit hash', '4633efe', `commit 4633efe${'a1'.repeat(16)}0`],
    ['only small words', 'to be or not', 'to be or not to be'],
    ['operators', 'NEAR(flux* AND -"cap', 'the flux capacitor'],
    ['text beside NUL and a lone surrogate', 'needle\0\ud83d', 'a\0needle\ud83dhere'],
    ['the end of a megabyte', 'needle', `${'hay '.repeat(250_000)}needle`],
  ])('finds %s', async (_, query, text) => {
    const archive = await archiveOf('Nothing relevant', text, 'Something else');
    const { hits } = await search(archive, query);
    expect(hits.map(({ id }) => id)).toEqual(['1']);
    expect(hits[0].highlights).not.toEqual([]);
  });

  it('is never a syntax error, and finds itself once stored', async () => {
    const archive = await openArchive();
    const pieces = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('"', '*', ' OR ', '(', '\0', '\ud83d', '_', '锁'),
    );
    let count = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(pieces), async (parts) => {
        const [id, text] = [`e${count++}`, `word ${parts.join('')}`];
        await addSession(archive, id, [prompt(id, text)]);
        expect(await idsFor(archive, text, { sessionId: id })).toEqual([id]);
      }),
    );
  });

  it('must not be empty', async () => {
    await expect(search(await openArchive(), ' \n')).rejects.toMatchObject({ code: 'usage' });
  });

  it('takes quotes as a phrase, unless they are part of a message that nothing holds', async () => {
    const archive = await archiveOf('the pool of each connection', 'Connection\npool is full', 'preconnection pools');
    expect(await idsFor(archive, '"connection pool"')).toEqual(['1']);
    expect(await idsFor(archive, '"pool connection"')).toEqual([]);
    expect((await idsFor(archive, 'full "pool connection"'))[0]).toBe('1');
  });
});

describe('ranking', () => {
  it('puts the exact name before its parts, and words in order before words apart', async () => {
    const archive = await archiveOf('getUserById', 'get the user and the id');
    expect((await idsFor(archive, 'getUserById'))[0]).toBe('0');
    const ordered = await archiveOf('lock file is stale now one two', 'lock one two now stale is x y z file');
    expect((await idsFor(ordered, 'lock file'))[0]).toBe('0');
  });

  it('counts the words of a neighbouring turn', async () => {
    const archive = await openArchive();
    const filler = (id) => [1, 2, 3].map((n) => reply(`${id}${n}`, 'Working on it'));
    await addSession(archive, 's', [
      ...[prompt('question', 'About invoices'), reply('near', 'Use banker rounding'), ...filler('f')],
      reply('far', 'Use ceiling rounding'),
    ]);
    const ids = await idsFor(archive, 'invoice rounding');
    expect(ids.indexOf('near')).toBeLessThan(ids.indexOf('far'));
  });

  it.each([
    ['deploy last Tuesday', 'tuesday'],
    ['deploy on Saturday', 'saturday'],
    ['the deploy two weeks ago', 'fortnight'],
    ['deploy in December', 'december'],
    ['What did we do yesterday?', 'yesterday'],
  ])('reads the date in "%s"', async (query, wanted) => {
    const archive = await openArchive();
    const days = { tuesday: 10, saturday: 7, yesterday: 12, fortnight: -1, december: -80, today: 13 };
    for (const [id, day] of Object.entries(days))
      await addSession(archive, id, [
        { ...prompt(id, `deploy v${day + 100}`), at: new Date(2026, 2, day, 9).toISOString() },
      ]);
    expect((await idsFor(archive, query, { now: new Date(2026, 2, 13, 12) }))[0]).toBe(wanted);
  });

  it('finds an old event by two words that are each too common to be read whole', async () => {
    const archive = await archiveOf('alpha omega');
    for (const word of ['alpha', 'omega'])
      await addSession(
        archive,
        word,
        Array.from({ length: 2500 }, (_, n) => reply(`${word}${n}`, `${word} n${n}`)),
      );
    expect((await idsFor(archive, 'alpha omega'))[0]).toBe('0');
  });

  it('collapses near-duplicates, but not texts that differ in a word asked for', async () => {
    const log = Array.from({ length: 40 }, (_, n) => `word${n}`).join(' ');
    const archive = await archiveOf(`${log} timeout one`, `${log} timeout two`, `${log} timeout redis`);
    expect((await search(archive, 'timeout')).hits).toMatchObject([{ duplicates: { length: 2 } }]);
    expect((await search(archive, 'timeout redis')).hits).toMatchObject([{ id: '2' }, { duplicates: { length: 1 } }]);
  });
});

it('filters by project, session, harness, kind, tool, file and time', async () => {
  const archive = await openArchive();
  const [call, result] = edit('edit', '/shop/src/cart.ts', 'total');
  await addSession(archive, 's', [prompt('asked', 'total please'), ...command('run', 'make', 'total: 3'), call]);
  await addSession(archive, 's', [{ ...result, text: 'changed the total' }]);
  await addSession(archive, 't', [{ ...prompt('later', 'total again'), at: '2026-02-01T00:00:00.000Z' }], {
    project: 'blog',
    harness: 'omp',
  });
  const found = async (options) => (await idsFor(archive, 'total', options)).sort();
  const february = new Date('2026-02-01');
  for (const only of [{ project: 'blog' }, { sessionId: 't' }, { harness: 'omp' }, { since: february }])
    expect(await found(only)).toEqual(['later']);
  expect(await found({ kinds: ['prompt'], until: february })).toEqual(['asked']);
  expect(await found({ tool: 'bash' })).toEqual(['run-result']);
  expect(await found({ file: './src/cart.ts' })).toEqual(['edit', 'edit-result']);
  expect(await found({ file: 'lib/cart.ts' })).toEqual([]);
});

it("finds a handoff's notes, and only the latest", async () => {
  const archive = await archiveOf('Start');
  for (const next of ['try sharding', 'try batching'])
    await archive.updateHandoff('s0', place, () => ({ sessionId: 's0', writtenAt: at, notes: { next } }));
  expect((await search(archive, 'batching')).hits).toMatchObject([
    { id: 's0', kind: 'handoff', snippet: 'try batching' },
  ]);
  expect(await idsFor(archive, 'sharding')).toEqual([]);
});

it('does not find its own searches', async () => {
  const archive = await openArchive();
  const own = { id: 'own', at, kind: 'call', tool: 'mcp__carryon__search', input: { query: 'zebra' } };
  await addSession(archive, 's', [own, ...command('cli', 'carryon search zebra --json', '{"snippet": "zebra"}')]);
  expect(await idsFor(archive, 'zebra')).toEqual([]);
});

it('shows the match in a snippet that cannot drive a terminal, masked again', async () => {
  let mask = (value) => value;
  const archive = await openArchive((value) => mask(value));
  await addSession(archive, 's', [
    prompt('a', `disk ${'filler '.repeat(200)}\x1b[2Jthe disk\x07 is full: hunter2 ${'tail '.repeat(200)}`),
  ]);
  mask = (value) => JSON.parse(JSON.stringify(value).replaceAll('hunter2', 'MASKED'));
  const [{ snippet, highlights }] = (await search(archive, 'disk full')).hits;
  expect(snippet).toMatch(/^…filler .* the disk is full: MASKED tail .*tail…$/);
  expect(highlights.map(([start, end]) => snippet.slice(start, end))).toEqual(['disk', 'full']);
});
