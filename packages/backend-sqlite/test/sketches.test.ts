import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { wordSource } from '../../../bench/words.ts';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { Archive } from '../../memory/src/index.ts';
import { openSqliteStore } from '../src/index.ts';

const at = '2026-01-01T00:00:00.000Z';
const { random } = wordSource();
/** All in a narrow cone, as E5's are, so that their signs alone say nothing. */
const randomVector = () => Float32Array.from({ length: 256 }, () => 2 + random());

async function open(file) {
  const store = await openSqliteStore(file);
  onTestFinished(() => store.close());
  const archive = new Archive({ store, maskFor: () => (value) => value, placeOf: async () => undefined });
  async function add(id, project, vectors) {
    const events = vectors.map((_, n) => ({ id: `${id}-${n}`, at, kind: 'prompt', text: 'x' }));
    await archive.add({ id, harness: 'test', project, worktree: '/w' }, events);
    const placed = vectors.map((vector, index) => ({ position: index + 1, vector }));
    await store.addVectors({ model: 'm', sessionId: id, revision: 0, through: vectors.length, vectors: placed });
  }
  return { store, archive, add };
}

it('finds nearly all of the nearest among thousands, and sees what another process adds and forgets', async () => {
  const file = join(scratchFolder(), 'store.db');
  const [{ store }, other] = [await open(file), await open(file)];
  await store.setVectorModel('m');
  for (let n = 0; n < 8; n++) await other.add(`s${n}`, n ? 'shop' : 'blog', Array.from({ length: 1000 }, randomVector));

  const query = randomVector();
  const nearest = (filter = {}) => store.nearest(query, { limit: 50, ...filter });
  // A time in the filter has every vector compared.
  const exact = await nearest({ since: at });
  const quick = await nearest();
  expect(quick[0]).toEqual(exact[0]);
  // Random vectors are the hardest case, since none stands out. By chance, 3 of the 50 would be found.
  expect(quick.filter(({ distance }) => distance <= exact[49].distance).length).toBeGreaterThan(37);
  expect((await nearest({ project: 'shop' })).map(({ session }) => session)).not.toContain(1);

  await other.add('new', 'shop', [randomVector(), query]);
  expect((await nearest())[0]).toEqual({ session: 9, position: 2, distance: expect.closeTo(0) });
  await other.store.reviseEvents('new', [2], (event) => ({ event }));
  expect((await nearest())[0]).toEqual(exact[0]);
});
