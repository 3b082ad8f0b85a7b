import { randomBytes } from 'node:crypto';
import { renderBaton } from '@carryon/core';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { foldSession } from '../src/index.ts';
import { at, filesIn, openArchive, place, prompt, readerOf } from './support.ts';

/** An archive whose shield learns of `secret` only when told to. */
async function unaware() {
  const [secret, folder] = [`zq${randomBytes(16).toString('hex')}`, scratchFolder()];
  let isKnown = false;
  const mask = (value) => (isKnown ? JSON.parse(JSON.stringify(value).replaceAll(secret, 'MASKED')) : value);
  const archive = await openArchive(mask, { folder });
  const learn = () => {
    isKnown = true;
    return archive.remask(place);
  };
  const handOff = async (notes) => {
    const folded = await foldSession(archive.store, 's');
    const handoff = await archive.updateHandoff('s', place, () => ({ sessionId: 's', ...folded, notes }));
    await archive.addReceipt({ from: 's', to: 't', text: renderBaton(handoff) }, place);
  };
  const { store } = archive;
  const everything = async () =>
    JSON.stringify([
      await store.events('s', { limit: 9 }),
      await store.session('s'),
      await store.source('/t'),
      await store.handoff('s'),
      await store.receipts({}),
    ]) + filesIn(folder);
  return { archive, secret, learn, handOff, everything };
}

it('leaves no trace of a secret that was learned late, and rewrites only what held it', async () => {
  const { archive, secret, learn, handOff, everything } = await unaware();
  const events = [prompt('a', `use ${secret}`), prompt('b'), prompt('c', `again ${secret}`)];
  await archive.ingest(readerOf(events, { branch: secret }), '/t');
  await handOff({ next: secret });
  expect(await everything()).toContain(secret);
  // Two events, the session's facts, the cursor, the handoff and the receipt.
  expect(await learn()).toBe(6);
  expect(await everything()).not.toContain(secret.slice(2, 14));
  expect(await archive.store.events('s', { limit: 9 })).toMatchObject([
    { id: 'a', text: 'use MASKED' },
    events[1],
    { id: 'c', text: 'again MASKED' },
  ]);
  expect(await learn()).toBe(0);
});

it('also removes the half of a secret that an excerpt kept', async () => {
  const { archive, secret, learn, handOff, everything } = await unaware();
  const action = { type: 'command', command: `deploy ${'x '.repeat(55)}${secret}` };
  const events = [
    prompt('a', `${'word '.repeat(36)}${secret}`),
    { id: 'b', at, kind: 'call', tool: 'Bash', action },
    { id: 'c', at, kind: 'result', call: 'b', outcome: 'error', text: 'failed' },
  ];
  await archive.ingest(readerOf(events), '/t');
  await handOff();
  await learn();
  expect(await everything()).not.toContain(secret.slice(0, 12));
});

it("leaves other projects alone, and keeps an ingest's place", async () => {
  const { archive, secret, learn } = await unaware();
  const events = [prompt('a', secret)];
  await archive.ingest(readerOf(events), '/t');
  await archive.ingest(readerOf([prompt('o', secret)], { id: 'other', cwd: '/blog' }), '/o');
  await learn();
  expect((await archive.ingest(readerOf([...events, prompt('b')]), '/t')).events).toBe(1);
  expect((await archive.store.session('other')).title).toBe(secret);
});
