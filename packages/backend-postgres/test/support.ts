import { Archive } from '@carryon/memory';
import { onTestFinished } from 'vitest';
import { batch, entry, handoff, prompt, receipt, run } from '../../testkit/src/store/samples.ts';
import { Administration, connectToTeam } from '../src/index.ts';

export { batch, prompt };

export async function logIn(url, options = {}) {
  const server = await connectToTeam(url, { env: {}, ...options });
  onTestFinished(() => server.close());
  return server;
}

export function administer(url) {
  const administration = new Administration(url, {});
  onTestFinished(() => administration.close());
  return administration;
}

export const archiveOver = (store) =>
  new Archive({
    store,
    maskFor: () => (value) => value,
    placeOf: async () => ({ project: 'shop', worktree: '/shop' }),
  });

/** Gives a member a row in every table: a session `${word}-private` in "shop", and `${word}-open` in "blog", which is shared. */
export async function fill(url, word) {
  const server = await logIn(url);
  const { store } = server;
  await store.setVectorModel('m');
  for (const [id, project] of [
    [`${word}-private`, 'shop'],
    [`${word}-open`, 'blog'],
  ]) {
    await store.append(batch(id, 1, [prompt(`${id}-1`, `common ${id.replace('-', '')}`)], { project }));
    await store.updateHandoff(
      id,
      () => handoff(id),
      () => entry('notes'),
    );
    await store.addVectors({
      model: 'm',
      sessionId: id,
      revision: 0,
      through: 1,
      vectors: [{ position: 1, vector: Float32Array.of(1, 2) }],
    });
    await store.addReceipt(receipt(id, id));
    await store.addRecall({ to: id, occasion: 'tool', deliveredAt: receipt(id, id).deliveredAt, bytes: 1, ids: [] });
    await store.putRun(run(id, 0));
  }
  await store.putWorktree({ project: 'shop', worktree: `/${word}` });
  await store.bury({ type: 'session', sessionId: `${word}-gone` });
  await server.shareProject('blog', true);
  return server;
}
