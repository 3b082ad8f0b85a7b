import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createGunzip, gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { jsonlSource, stableId } from '../src/node/index.ts';

/** A line with `recount` gives how many lines came before it, which takes a second look at the file. */
const reader = jsonlSource({
  harness: 'test',
  folders: () => [],
  compressed: { '.gz': createGunzip },
  owns: (line) => line.includes('"said"'),
  parse: JSON.parse,
  translator({ resumed: { count } = { count: 0 }, earlierLines }) {
    return {
      session: () => ({ id: 's' }),
      state: () => ({ count }),
      async translate({ said, recount }) {
        let earlier = 0;
        if (recount) for await (const _ of earlierLines()) earlier++;
        const text = recount ? String(earlier) : said;
        return { events: [{ id: stableId(String(count++)), at: '2026-01-01T00:00:00.000Z', kind: 'reply', text }] };
      },
    };
  },
});

async function read(name, content, cursor?) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  const chunks = [];
  for await (const chunk of reader.read(path, cursor)) chunks.push(chunk);
  return { path, chunks, events: chunks.flatMap(({ events }) => events), cursor: chunks.at(-1)?.cursor };
}

const lines = (count) =>
  Array.from({ length: count }, (_, index) => `{"said":"${index} ${'é'.repeat(2000)}"}\n`).join('');

it('gives the same events from a compressed file, in several chunks, and can look back in it', async () => {
  const text = `${lines(2500)}{"recount":true}\n${lines(3)}`;
  const [plain, packed] = [await read('a.jsonl', text), await read('a.jsonl.gz', gzipSync(text))];
  expect(stableId(JSON.stringify(packed.events))).toBe(stableId(JSON.stringify(plain.events)));
  expect([packed.events[2500].text, packed.chunks.length, packed.cursor]).toEqual(['2500', 3, plain.cursor]);
  expect([await reader.recognises(packed.path), reader.suffixes]).toEqual([true, ['.jsonl', '.jsonl.gz']]);
});

it('goes on from a cursor in a compressed file', async () => {
  const { cursor } = await read('a.jsonl.gz', gzipSync(lines(2)));
  expect((await read('a.jsonl.gz', gzipSync(lines(2)), cursor)).chunks).toEqual([]);
  expect((await read('a.jsonl.gz', gzipSync(lines(3)), cursor)).events).toMatchObject([{ id: stableId('2') }]);
});

it('names a compressed file that is cut short, so that other files are still read', async () => {
  await expect(read('a.jsonl.gz', gzipSync(lines(50)).subarray(0, 100))).rejects.toMatchObject({
    message: 'unexpected end of file',
    path: expect.stringContaining('a.jsonl.gz'),
  });
});
