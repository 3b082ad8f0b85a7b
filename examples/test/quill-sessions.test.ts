import { expect, it } from 'vitest';
import { Scratch } from '../../test-support/scratch.ts';
import { quillReader } from '../quill-harness/sessions.js';
import { Quill } from './quill.ts';

/** Each call of `read` gives the chunks that are new. */
function follow() {
  const quill = new Quill(new Scratch());
  const reader = quillReader({});
  let cursor: unknown;
  async function read() {
    const chunks = [];
    for await (const chunk of reader.read(quill.path, cursor)) chunks.push(chunk);
    if (chunks.length > 0) cursor = JSON.parse(JSON.stringify(chunks.at(-1).cursor));
    return chunks;
  }
  const news = async () =>
    (await read()).flatMap(({ session, events }) =>
      events.map(({ kind, text = '' }) => `${session.id} ${kind} ${text}`),
    );
  return { quill, read, news };
}

it('gives a result when its row has changed in place, and nothing twice', async () => {
  const { quill, read, news } = follow();
  quill.add('a', 'prompt', 'Test it');
  const row = quill.add('a', 'command', 'npm test');
  quill.add('b', 'prompt', 'Other work');
  expect(await news()).toEqual(['a prompt Test it', 'a call ', 'b prompt Other work']);
  expect(await read()).toEqual([]);
  quill.change('a', 'update parts set output = ? where id = ?', '3 passed', row);
  expect(await news()).toEqual(['a result 3 passed']);
});

it('gives the result of a command that ends after later rows were read', async () => {
  const { quill, news } = follow();
  const row = quill.add('a', 'command', 'sleep 9');
  quill.add('a', 'reply', 'Waiting');
  await news();
  quill.change('a', 'update parts set output = ? where id = ?', 'slept', row);
  expect(await news()).toEqual(['a call ', 'a result slept', 'a reply Waiting']);
});

it('finds a change that was committed after one with a later time', async () => {
  const { quill, news } = follow();
  quill.add('a', 'prompt', 'Quick');
  await news();
  quill.now -= 5000;
  quill.add('b', 'prompt', 'Slow');
  expect(await news()).toEqual(['b prompt Slow']);
});

it('goes on finding changes after one that is dated in the future', async () => {
  const { quill, news } = follow();
  quill.now += 86_400_000;
  quill.add('a', 'prompt', 'Tomorrow');
  await news();
  quill.now = Date.now() + 3_600_000;
  quill.add('b', 'prompt', 'Sooner');
  expect(await news()).toEqual(['b prompt Sooner']);
});

it('gives a rewind to the last event that is left when rows are deleted', async () => {
  const { quill, read } = follow();
  quill.add('a', 'prompt', 'Add tax');
  const row = quill.add('a', 'prompt', 'Drop the tables');
  const [{ events }] = await read();
  quill.change('a', 'delete from parts where id >= ?', row);
  quill.add('a', 'prompt', 'Add shipping');
  expect((await read())[0].events).toMatchObject([
    events[0],
    { kind: 'rewind', to: events[0].id },
    { text: 'Add shipping' },
  ]);
});

it('counts an unknown row once', async () => {
  const { quill, read } = follow();
  quill.add('a', 'hologram', '');
  const first = await read();
  quill.add('a', 'prompt', 'Go on');
  expect([...first, ...(await read())].map(({ skipped }) => skipped.unknown)).toEqual([1, 0]);
});

it('keeps chunks and the cursor small, and still finds a change in an old session', async () => {
  const { quill, read, news } = follow();
  quill.now -= 86_400_000;
  quill.db.transaction(() => {
    for (let index = 0; index < 2500; index++) quill.add('long', 'reply', `Line ${index}`);
    for (let index = 0; index < 200; index++) {
      quill.now += 120_000;
      quill.add(`s${index}`, 'prompt', 'Hello');
    }
  })();
  const chunks = await read();
  expect(chunks.slice(0, 4).map(({ events }) => events.length)).toEqual([1000, 1000, 500, 1]);
  expect([chunks.length, chunks.at(-1).cursor.length]).toEqual([203, 50]);
  quill.add('s0', 'prompt', 'Again');
  expect(await news()).toContain('s0 prompt Again');
});
