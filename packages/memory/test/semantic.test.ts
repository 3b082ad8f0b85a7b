import { expect, it } from 'vitest';
import { startEmbeddingServer } from '../../../test-support/embedding-server.ts';
import { embedArchive, endpointEmbedder, localEmbedder, search } from '../src/index.ts';
import { addSession, archiveOf, command, idsFor, openArchive, prompt, reply } from './support.ts';

async function serving(options = {}) {
  const server = await startEmbeddingServer();
  return { server, embedder: endpointEmbedder({ url: server.url, model: 'small', ...options }) };
}

it('finds by meaning what keywords miss, within the filters', async () => {
  const { embedder } = await serving();
  const archive = await archiveOf('my dog is ill', 'the car is red', 'automobile insurance');
  expect(await embedArchive(archive, embedder)).toBe(3);
  expect(await idsFor(archive, 'automobile')).toEqual(['2']);
  expect(await idsFor(archive, 'automobile', { embedder, limit: 2 })).toEqual(['2', '1']);
  expect(await idsFor(archive, 'automobile', { embedder, project: 'blog' })).toEqual([]);
});

it('sends only masked prose, with the key and the prefixes', async () => {
  const { server, embedder } = await serving({ apiKey: 'made-up', queryPrefix: 'q: ', passagePrefix: 'p: ' });
  let mask = (value) => value;
  const archive = await openArchive((value) => mask(value));
  await addSession(archive, 's', [
    prompt('a', 'use hunter2'),
    reply('r', 'Now the files:'),
    ...command('c', 'ls', 'files'),
  ]);
  mask = (value) => JSON.parse(JSON.stringify(value).replaceAll('hunter2', 'MASKED'));
  await embedArchive(archive, embedder);
  await search(archive, 'hunter2?', { embedder });
  expect(server.requests.slice(1)).toEqual(
    ['p: use MASKED', 'q: MASKED?'].map((text) => ({
      path: '/v1/embeddings',
      authorization: 'Bearer made-up',
      model: 'small',
      input: [text],
    })),
  );
});

it('resumes after a failure, and embeds a text again once it is revised', async () => {
  const { server, embedder } = await serving();
  const archive = await openArchive();
  await addSession(
    archive,
    's',
    Array.from({ length: 40 }, (_, n) => prompt(`e${n}`, `item ${n}`)),
  );
  const failing = embedArchive(archive, embedder, { onProgress: () => Object.assign(server, { status: 503 }) });
  await expect(failing).rejects.toThrow('answered 503');
  server.status = 200;
  expect([await embedArchive(archive, embedder), await embedArchive(archive, embedder)]).toEqual([8, 0]);
  await archive.forgetText('item 39');
  await embedArchive(archive, embedder);
  expect(server.requests.at(-1).input).toEqual(['[forgotten]']);
});

it('answers with keywords, and says why, when the model has changed or the embedder fails', async () => {
  const { server, embedder } = await serving();
  const archive = await archiveOf('the car is red');
  await embedArchive(archive, embedder);
  const other = endpointEmbedder({ url: server.url, model: 'large' });
  const answer = (warning) => ({ hits: [{ id: '0' }], warnings: [expect.stringContaining(warning)] });
  expect(await search(archive, 'car', { embedder: other })).toMatchObject(answer('embedded with small, not large'));
  server.status = 404;
  expect(await search(archive, 'car', { embedder })).toMatchObject(answer('answered 404'));
  await expect(embedArchive(archive, other)).rejects.toThrow('404');
  expect(await archive.store.vectorModel()).toBe('small');
  server.status = 200;
  expect(await embedArchive(archive, other)).toBe(1);
});

it('says to wait when the embedder is busy, and refuses an answer that is too large', async () => {
  const { server, embedder } = await serving();
  server.status = 429;
  await expect(embedder.embed(['car'], 'query')).rejects.toMatchObject({ remedy: expect.stringContaining('later') });
  Object.assign(server, { status: 200, padding: 33e6 });
  await expect(embedder.embed(['car'], 'query')).rejects.toThrow('larger than 32 MB');
});

it('says how to get the library for a local model', async () => {
  await expect(localEmbedder({ model: '/no/such/model' }).embed(['a'], 'query')).rejects.toMatchObject({
    remedy: expect.stringContaining('carryon semantic on'),
  });
});

it('shortens a passage that is too long for the server, and passes over one that it will not take', async () => {
  const { server, embedder } = await serving();
  server.refuses = /.{600}|poison/;
  const archive = await archiveOf('my dog is ill', `the car ${'is red '.repeat(200)}`, 'poison', 'nothing else');
  expect([await embedArchive(archive, embedder), await embedArchive(archive, embedder)]).toEqual([3, 0]);
  expect((await idsFor(archive, 'automobile', { embedder }))[0]).toBe('1');
});

it('waits as a busy server asks', async () => {
  const { server, embedder } = await serving();
  server.busyFor = 3;
  expect(await embedder.embed(['a dog'], 'passage')).toHaveLength(1);
  expect(server.requests).toHaveLength(4);
});

it('says so when the same name gives vectors of another size, and embeds all again', async () => {
  const { server, embedder } = await serving();
  const archive = await archiveOf('the car is red');
  await embedArchive(archive, embedder);
  server.meanings = [...server.meanings, /cat/];
  const { warnings } = await search(archive, 'car', { embedder });
  expect(warnings).toEqual([expect.stringMatching(/4 dimensions.*carryon reindex/)]);
  expect(await embedArchive(archive, embedder)).toBe(1);
  expect(await idsFor(archive, 'automobile', { embedder })).toEqual(['0']);
});

it('names each event that was refused, and keeps vectors that it may not replace', async () => {
  const { server, embedder } = await serving();
  server.refuses = /poison/;
  const [archive, refused] = [await archiveOf('the car is red', 'poison'), []];
  await embedArchive(archive, embedder, { onRefused: (id) => refused.push(id) });
  expect(refused).toEqual(['1']);

  const other = endpointEmbedder({ url: server.url, model: 'large' });
  await expect(embedArchive(archive, other, { replace: false })).rejects.toThrow('embedded with small, not large');
  server.meanings = [...server.meanings, /cat/];
  await expect(embedArchive(archive, embedder, { replace: false })).rejects.toThrow('4 dimensions');
  expect(await archive.store.vectors('s0', { after: 0, through: 1 })).toHaveLength(1);
});

it('puts a paraphrase before a chance word, and a pasted error before both', async () => {
  const { embedder } = await serving({ relatedFrom: 0.8 });
  const archive = await archiveOf('the car would not start', 'a late lunch', 'my dog is ill');
  await addSession(archive, 'run', command('c', 'make', 'Error: automobile_id is late, see log'));
  await embedArchive(archive, embedder);
  const { hits } = await search(archive, 'which automobile broke down so late', { embedder });
  expect(hits[0]).toMatchObject({ id: '0', weak: false, similarity: expect.closeTo(1) });
  expect(hits.find(({ id }) => id === '1')).toMatchObject({ weak: true });
  expect((await idsFor(archive, 'Error: automobile_id is late', { embedder }))[0]).toBe('c-result');
});

it('says so while much of what is searched has no vectors, unless that is excluded', async () => {
  const { server, embedder } = await serving();
  let excluded = '';
  const archive = await openArchive(undefined, { excludes: async ({ project }) => project === excluded });
  await addSession(archive, 'a', [prompt('a', 'the car is red')]);
  await embedArchive(archive, embedder);
  const many = Array.from({ length: 300 }, (_, n) => prompt(`e${n}`));
  await addSession(archive, 'b', many, { project: 'blog' });
  const warnings = async (project) => (await search(archive, 'car', { embedder, project })).warnings;
  expect([await warnings(), await warnings('shop')]).toEqual([[expect.stringContaining('not embedded yet')], []]);
  excluded = 'blog';
  expect([await warnings(), await embedArchive(archive, embedder)]).toEqual([[], 0]);
  expect(JSON.stringify(server.requests)).not.toContain('item e1');
});

it('embeds no text without words, and takes a short unknown word for a paraphrase, not a typo', async () => {
  const { server, embedder } = await serving();
  const archive = await archiveOf('1', '?!', '修复', 'the right car');
  expect(await embedArchive(archive, embedder)).toBe(2);
  const { length } = server.requests;
  expect([await idsFor(archive, '???', { embedder }), server.requests.length]).toEqual([[], length]);
  const corrections = async (options) => (await search(archive, 'night automobile', options)).corrections;
  expect([await corrections(), await corrections({ embedder })]).toMatchObject([[{ typed: 'night' }], undefined]);
});
