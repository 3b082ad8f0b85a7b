import { expect, it } from 'vitest';
import { applyTombstones } from '../src/privacy/apply-tombstones.ts';
import { addSession, at, openArchive, place, prompt } from './support.ts';

const RECALL = { to: 'later', occasion: 'prompt', deliveredAt: at, bytes: 14, ids: ['a'] };

/** An archive with a session, and the receipt of a recall that quoted it. */
async function recalled(recall = { ...RECALL, text: 'Feed the okapi' }) {
  const archive = await openArchive();
  await addSession(archive, 's', [prompt('a', 'Feed the okapi')]);
  await archive.addRecall(recall, place);
  return archive;
}

it("does not take a recall again from a copy that still has the recall's text", async () => {
  const archive = await recalled(RECALL);
  await archive.absorb((await recalled()).store);
  expect(await archive.store.recalls({ limit: 9 })).toEqual([RECALL]);
});

it('takes the text from recalls of a session that expired in another store', async () => {
  const { store } = await recalled();
  await applyTombstones(store, [{ type: 'expiry', sessionId: 's', through: at }]);
  expect([await store.sessions(), await store.recalls({ limit: 9 })]).toEqual([[], [RECALL]]);
});
