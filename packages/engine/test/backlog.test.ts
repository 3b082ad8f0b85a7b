import { join } from 'node:path';
import { claudeReader } from '@carryon/adapter-claude/node';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { newestFirst } from '../src/archive/newest-first.ts';
import { ReadAhead } from '../src/archive/read-ahead.ts';

const DAY = 86_400_000;
const reader = claudeReader({});

describe('the order of a backlog', () => {
  const file = (path, day, own = reader) => ({ path, modifiedAt: day * DAY, reader: own });
  const plan = (files, stored = []) => newestFirst(files, stored).map(({ path, sessionKey }) => [path, sessionKey]);

  it("has the newest session first and gives it the highest key, with a session's files as they were", () => {
    const files = [file('a.jsonl', 10), file('a/subagents/x.jsonl', 30), file('b.jsonl', 40), file('c.jsonl', 20)];
    expect(plan(files, [{ key: 1, updatedAt: 50 * DAY }])).toEqual([
      ['b.jsonl', 4],
      ['c.jsonl', 2],
      ['a.jsonl', 3],
      ['a/subagents/x.jsonl', 3],
    ]);
  });

  it('goes on below the sessions of an ingest that was cut short, and puts later ones above', () => {
    const files = [file('a.jsonl', 10), file('b.jsonl', 20), file('new.jsonl', 60)];
    expect(plan(files, [{ key: 3, updatedAt: 30 * DAY }])).toEqual([
      ['new.jsonl', 4],
      ['a.jsonl', 1],
      ['b.jsonl', 2],
    ]);
  });

  it('is left alone for a reader that cannot tell which files belong together', () => {
    const other = { harness: 'other' };
    expect(plan([file('one', 1, other), file('two', 2, other)]).map(([path]) => path)).toEqual(['one', 'two']);
  });
});

describe('reading ahead', () => {
  async function readThrough(ahead, path) {
    const texts = [];
    for await (const { events } of ahead.serving(reader).read(path, undefined))
      texts.push(...events.map(({ text }) => text));
    return texts;
  }

  function ordered(script, names) {
    const folder = scratchFolder();
    const paths = names.map((name) => join(folder, `${name}.jsonl`));
    for (const [index, name] of names.entries()) if (name !== 'gone') new Transcript().user(name).save(paths[index]);
    const ahead = new ReadAhead(script, [reader]);
    onTestFinished(() => ahead.close());
    ahead.order(paths.map((path) => ({ path, reader })));
    return { ahead, paths };
  }

  it("takes each transcript from the thread, passes over those that are not asked for, and throws a file's own fault", async () => {
    const { ahead, paths } = ordered(new URL('../../../apps/cli/dist/launch.cjs', import.meta.url), [
      'a',
      'b',
      'gone',
      'c',
    ]);
    const read = vi.spyOn(reader, 'read');
    expect(await readThrough(ahead, paths[1])).toEqual(['b']);
    await expect(readThrough(ahead, paths[2])).rejects.toMatchObject({ code: 'ENOENT', path: paths[2] });
    expect(await readThrough(ahead, paths[3])).toEqual(['c']);
    expect(read.mock.calls).toEqual([[paths[2], undefined]]);
  });

  it('loses nothing if the thread dies', async () => {
    const { ahead, paths } = ordered(new URL('data:text/javascript,process.exit(1)'), ['a', 'b']);
    expect([await readThrough(ahead, paths[0]), await readThrough(ahead, paths[1])]).toEqual([['a'], ['b']]);
  });
});
