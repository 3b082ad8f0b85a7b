import { appendFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';

/** It gives no event, and a few of it make an ingest large. */
const FILLER = { type: 'progress', data: 'x'.repeat(3 << 20) };

it('stores of a large backlog what reading the oldest first would have, with a late secret masked in all', async () => {
  const scratch = new Scratch();
  const secret = madeUpToken().slice(-24);
  const ages = { a: 2, b: 0, c: 1 };
  for (const [id, age] of Object.entries(ages)) {
    const transcript = new Transcript(id, { cwd: scratch.project }).user(`Task ${id} with ${secret}`);
    transcript.records.push(FILLER, FILLER);
    // Only the session that is read last gives the secret away.
    transcript.reply(id === 'c' ? `API_TOKEN=${secret}` : 'Done.');
    const path = transcript.save(join(scratch.claudeDir, `projects/p/${id}.jsonl`));
    appendFileSync(path, '{"damaged\n');
    const time = new Date(Date.now() - (age + 1) * 3_600_000);
    utimesSync(path, time, time);
  }

  expect(scratch.json(['ingest'])).toMatchObject({ files: 3, sessions: 3, events: 6, skipped: { damaged: 3 } });
  expect(scratch.json(['ingest'])).toMatchObject({ files: 3, events: 0 });

  const store = await openSqliteStore(join(scratch.carryonHome, 'store.db'));
  const keys = (await store.statistics({})).map(({ id }) => id);
  const events = await Promise.all(keys.map((id) => store.events(id, { limit: 9 })));
  await store.close();
  expect(keys).toEqual(['a', 'c', 'b']);
  expect(events.map(([first]) => first.text)).toEqual(keys.map((id) => expect.stringContaining(`Task ${id} with {{`)));
  expect(JSON.stringify(events)).not.toContain(secret);
});
