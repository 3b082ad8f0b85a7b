import { randomInt } from 'node:crypto';
import { type Handoff, inherit, renderBaton } from '@carryon/core';
import { describe, expect, it, vi } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { foldSession } from '../src/index.ts';
import { applyTombstones } from '../src/privacy/apply-tombstones.ts';
import {
  addSession,
  at,
  command,
  edit,
  filesIn,
  idsFor,
  openArchive,
  place,
  prompt,
  readerOf,
  reply,
} from './support.ts';

/** An archive, a word to plant in it, and all that it then holds: every row read back, and the bytes of its files. */
async function planted(options = {}) {
  const folder = scratchFolder();
  const archive = await openArchive(undefined, { folder, ...options });
  const digits = String(randomInt(1e13, 1e14));
  const everything = async () => {
    let text = filesIn(folder) + JSON.stringify([await archive.store.sessions(), await archive.store.receipts({})]);
    for (const { id } of await archive.store.sessions())
      text += JSON.stringify([await archive.store.events(id, { limit: 999 }), await archive.store.handoff(id)]);
    return text;
  };
  return { archive, folder, word: `zq${digits}`, digits, everything };
}

describe('private tags', () => {
  it.each([
    ['a <private>x</private> b <PRIVATE>\ny</Private> c', 'a [private] b [private] c'],
    ['a <private>x <private>y</private> z</private> b', 'a [private] b'],
    ['a <private >zebra</private > b < Private\n>x< /private\t> c', 'a [private] b [private] c'],
    ['a <private why="health" >x</private> b <private note>y<\\/private> c', 'a [private] b [private] c'],
    ['a <private>ssh -i <private key> host</private> b', 'a [private] b'],
    ['a <private why=health>never closed', 'a [private]'],
    [
      'ssh -i <private key> <private/> <private /> <private-ip> b',
      'ssh -i <private key> <private/> <private /> <private-ip> b',
    ],
    ['a </private> b <private>never closed', 'a </private> b [private]'],
  ])('turn %j into %j', async (typed, stored) => {
    const archive = await openArchive();
    await addSession(archive, 's', [prompt('a', typed)]);
    expect(await archive.store.events('s', { limit: 1 })).toMatchObject([{ text: stored }]);
  });

  it("hold in every field, and leave a system log's lone tag alone", async () => {
    const { archive, word, digits, everything } = await planted();
    const hidden = `<private>${word}</private>`;
    await archive.ingest(
      readerOf([...command('c', `echo ${hidden}`, 'user <private> logged in'), prompt('a', hidden)]),
      '/t',
    );
    await archive.updateHandoff('s', place, () => ({ notes: { next: hidden } }));
    expect(await everything()).not.toContain(digits);
    expect(await idsFor(archive, 'logged')).toEqual(['c-result']);
  });
});

describe('forgetting', () => {
  it('takes a text out of every row and file, in any case, and out of all that comes later', async () => {
    const { archive, folder, word, digits, everything } = await planted();
    const events = [
      prompt('a', `Call ${word.toUpperCase()} today`),
      ...edit('e', `/shop/${word}.ts`),
      reply('b', `x${word}x`),
    ];
    await archive.ingest(readerOf(events), '/t');
    await archive.updateHandoff('s', place, () => ({ sessionId: 's', notes: { next: word } }));
    expect(await archive.forgetText(word, { dryRun: true })).toBe(4);
    expect(filesIn(folder)).toContain(digits);

    await archive.forgetText(word);
    const reopened = await openArchive(undefined, { folder });
    await reopened.ingest(readerOf([...events, reply('c', `again ${word}`)]), '/copy');
    expect(await everything()).not.toContain(digits);
    expect(await idsFor(archive, 'edit', { file: `${word}.ts` })).toEqual([]);
    expect(await idsFor(archive, '"call forgotten today"')).toEqual(['a']);
    expect(await archive.forgetText(word)).toBe(0);
  });

  const NAME = 'Zoë "O\'Neil" & 김\\ 🦓/50%\nof Ångström';
  const inJson = (text) => JSON.stringify(text).slice(1, -1);
  const bytewise = (write) => (text) =>
    [...Buffer.from(text)].map((byte) => (byte > 127 ? write(byte) : inJson(String.fromCharCode(byte)))).join('');
  const SPELLINGS = {
    'as it is': (text) => text,
    decomposed: (text) => text.normalize('NFD'),
    'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
    'in JSON': inJson,
    'in JSON within JSON': (text) => inJson(inJson(text)),
    'in ASCII-only JSON': (text) =>
      inJson(text)
        .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
        .replaceAll('/', '\\/'),
    'in bytes, as Python prints them': bytewise((byte) => `\\x${byte.toString(16)}`),
    'in bytes, as git prints them': bytewise((byte) => `\\${byte.toString(8)}`),
    'in a URL': encodeURIComponent,
    'in a form': (text) => String(new URLSearchParams({ q: text })).slice(2),
    'decomposed, in JSON, in a URL': (text) => encodeURIComponent(inJson(text.normalize('NFD'))),
    'in XML': (text) =>
      text
        .replaceAll('&', '&amp;')
        .replaceAll('"', '&quot;')
        .replace(/[^ -~]|'/gu, (each) => `&#${each.codePointAt(0)};`),
    'in a shell': (text) => text.replace(/[ "'&\\]/g, '\\$&'),
    'in SQL': (text) => text.replaceAll("'", "''"),
  };

  it.each(Object.entries(SPELLINGS))('finds a text that is written %s, and nothing around it', async (_, spell) => {
    for (const typed of [NAME, NAME.normalize('NFD').toUpperCase()]) {
      const archive = await openArchive();
      const said = (middle) => `${spell('é "a" ')}${middle}${spell(' ü & b')}`;
      await addSession(archive, 's', [prompt('before', said(spell(NAME)))]);
      expect(await archive.forgetText(typed, { dryRun: true })).toBe(1);
      await archive.forgetText(typed);
      await addSession(archive, 's', [prompt('after', said(spell(NAME)))]);
      const texts = (await archive.store.events('s', { limit: 9 })).map(({ text }) => text);
      expect(texts).toEqual([said('[forgotten]'), said('[forgotten]')]);
    }
  });

  it('finds a long text with one escape, wherever that is', async () => {
    const text = 'the quick brown fox jumps over the lazy dog, again and again';
    const filler = 'words '.repeat(40);
    const archive = await openArchive();
    await archive.forgetText(text);
    const spelled = [...text].map(
      (letter, at) => `${text.slice(0, at)}%5Cu00${letter.charCodeAt(0).toString(16)}${text.slice(at + 1)}`,
    );
    expect(
      new Set(
        await archive.masked(
          spelled.map((each) => filler + each + filler),
          place,
        ),
      ),
    ).toEqual(new Set([`${filler}[forgotten]${filler}`]));
  });

  it.each([
    ['forgotten', (archive) => archive.forgetSessions(['a'])],
    ['expired', async (archive) => archive.expire([await archive.store.session('a')])],
    [
      'expired elsewhere',
      (archive) => applyTombstones(archive.store, [{ type: 'expiry', sessionId: 'a', through: at }]),
    ],
  ])('takes a session that is %s out of a chain of handoffs, and leaves the rest of it', async (_, remove) => {
    const { archive, word, digits, everything } = await planted();
    const requests = { a: `Build the ${word} importer`, b: 'Now add the giraffe export', c: 'And then the docs' };
    let last: Handoff | undefined;
    for (const [id, text] of Object.entries(requests)) {
      await addSession(archive, id, [prompt(`${id}1`, text)]);
      if (last) await archive.addReceipt({ from: last.sessionId, to: id, text: renderBaton(last) }, place);
      const folded = await foldSession(archive.store, id, { inherited: last && inherit(last.state) });
      last = { sessionId: id, predecessor: last?.sessionId, ...folded };
      await archive.updateHandoff(id, place, () => last);
    }
    expect(JSON.stringify(last)).toContain(digits);
    await remove(archive);
    expect(await everything()).not.toContain(digits);
    expect(JSON.stringify(await archive.store.handoff('c'))).toContain('giraffe');
  });

  it('leaves the shape of records alone when the text is one of our own words', async () => {
    const { archive } = await planted();
    await addSession(archive, 's', [prompt('a', 'a prompt')]);
    await archive.forgetText('prompt');
    expect(await archive.store.events('s', { limit: 1 })).toMatchObject([{ kind: 'prompt', text: 'a [forgotten]' }]);
  });

  it('removes a session, and what its successor took over, for good', async () => {
    const { archive, word, digits, everything } = await planted();
    const events = [prompt('a', `Build the ${word} importer for the shop`)];
    await archive.ingest(readerOf(events), '/t');
    await addSession(archive, 'next', [prompt('b', 'continue')]);
    const first = { sessionId: 's', ...(await foldSession(archive.store, 's')), notes: { avoid: [word] } };
    const folded = await foldSession(archive.store, 'next', { inherited: inherit(first.state) });
    const second = { sessionId: 'next', predecessor: 's', ...folded, notes: { ...first.notes, next: 'mine' } };
    for (const handoff of [first, second]) {
      await archive.updateHandoff(handoff.sessionId, place, () => handoff);
      await archive.addReceipt({ from: handoff.sessionId, to: 'next', text: renderBaton(handoff) }, place);
    }

    await archive.forgetSessions(['s']);
    expect((await archive.ingest(readerOf([...events, reply('later', word)]), '/t')).events).toBe(0);
    expect(await everything()).not.toContain(digits);
    expect((await archive.store.handoff('next')).notes).toEqual({ next: 'mine' });
  });

  it("removes a project's past, read or not, and keeps its future", async () => {
    const { archive } = await planted({ now: () => new Date(at) });
    await addSession(archive, 's', [prompt('a')]);
    await addSession(archive, 'other', [prompt('o')], { project: 'blog' });
    await archive.forgetProject('shop');
    await archive.ingest(readerOf([prompt('b')], { id: 'unread' }), '/u');
    await archive.ingest(readerOf([{ ...prompt('c'), at: '2026-02-01T00:00:00.000Z' }], { id: 'new' }), '/n');
    expect((await archive.store.sessions()).map(({ id }) => id)).toEqual(['new', 'other']);
  });

  it.each([
    ['expired', async (archive) => archive.expire(await archive.store.sessions())],
    ['forgotten', (archive) => archive.forgetSessions(['s'])],
  ])(
    'parses the transcript of a session that is %s once, until it changes, and keeps none of it',
    async (_, remove) => {
      const { archive, word, digits, everything } = await planted();
      const reader = readerOf([prompt('a', word)]);
      const read = vi.spyOn(reader, 'read');
      await archive.ingest(reader, `/${digits}`, { stamp: 'one' });
      await remove(archive);
      for (const stamp of ['one', 'one', 'two', 'two']) await archive.ingest(reader, `/${digits}`, { stamp });
      expect(read).toHaveBeenCalledTimes(3);
      expect(await everything()).not.toContain(digits);
    },
  );

  it('keeps only the new part of an expired session that is resumed', async () => {
    const { archive } = await planted();
    await archive.ingest(readerOf([prompt('a')]), '/t');
    await archive.expire(await archive.store.sessions());
    await archive.ingest(readerOf([prompt('a'), { ...prompt('b'), at: '2026-06-01T00:00:00.000Z' }]), '/t');
    expect(await archive.store.events('s', { limit: 9 })).toMatchObject([{ id: 'b' }]);
  });
});

it('reads the transcript of a project that is no longer excluded', async () => {
  const [folder, reader] = [scratchFolder(), readerOf([prompt('a')])];
  const excluding = await openArchive(undefined, { folder, excludes: () => true });
  await excluding.forgetSessions(['other']);
  await excluding.ingest(reader, '/t', { stamp: 'one' });
  const archive = await openArchive(undefined, { folder });
  expect(await archive.ingest(reader, '/t', { stamp: 'one' })).toMatchObject({ events: 1 });
});

it('neither stores nor finds an excluded project, nor stores its subagents that ran elsewhere', async () => {
  let isExcluded = false;
  const { archive, word, digits, everything } = await planted({
    excludes: ({ project }) => isExcluded && project === 'shop',
  });
  await addSession(archive, 'earlier', [prompt('e', 'zebra')]);
  isExcluded = true;
  await archive.ingest(readerOf([prompt('a', word)]), '/t');
  await archive.ingest(readerOf([reply('b', word)], { cwd: '/tmp' }), '/subagent');
  expect(await everything()).not.toContain(digits);
  expect(await idsFor(archive, 'zebra')).toEqual([]);
});
