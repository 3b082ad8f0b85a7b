import { type Event, NONE_SKIPPED, type Store } from '@carryon/core';
import { expect, it } from 'vitest';
import { AWKWARD, at, batch, prompt } from './samples.ts';

const ids = (list: { id: string }[]) => list.map(({ id }) => id);

export function archiveCases(open: () => Promise<Store>): void {
  it('starts empty', async () => {
    const store = await open();
    expect(await store.totals()).toEqual({ sessions: 0, events: 0, handoffs: 0, skipped: NONE_SKIPPED });
    expect([await store.source('x'), await store.session('x'), await store.handoff('x'), await store.run('x')]).toEqual(
      [undefined, undefined, undefined, undefined],
    );
  });

  it('returns events as they were given, also after reopening', async () => {
    const events: Event[] = [
      prompt('a', AWKWARD),
      { id: 'b', at: at(1), kind: 'call', tool: 'Write', agent: 'helper', input: { [AWKWARD]: [1, null, AWKWARD] } },
      { id: 'c', at: at(2), kind: 'result', call: 'b', outcome: 'ok', text: 'x'.repeat(1_000_000) },
    ];
    const first = await open();
    await first.append(batch('s', 1, events));
    await first.close();
    const stored = await (await open()).events('s', { limit: 10 });
    expect(stored).toEqual(events.map((event) => ({ ...event, sessionId: 's', position: expect.any(Number) })));
  });

  it('takes NUL and other controls in ids, names and paths', async () => {
    const store = await open();
    const odd = 'a\0b\x010 \'\\ "{,}';
    const facts = { cwd: odd, branch: odd, title: odd, project: odd, worktree: odd };
    await store.append(batch(odd, 1, [prompt(odd, 'text')], facts));
    expect(await store.append(batch(odd, 2, [prompt(odd, 'text')]))).toBe(0);
    expect(await store.sessions({ project: odd, idPrefix: 'a\0' })).toMatchObject([{ id: odd, ...facts }]);
    expect(await store.findEvents(odd, 1)).toMatchObject([{ id: odd, sessionId: odd }]);
  });

  it('commits the cursor with its events, and skips ids that it has', async () => {
    const store = await open();
    expect(await store.append(batch('s', 1, [prompt('a'), prompt('b'), prompt('a')]))).toBe(2);
    const second = batch('s', 2, [prompt('b', 'changed'), prompt('c')]);
    expect(await store.append(second)).toBe(1);
    expect(await store.source('/transcripts/s')).toEqual(second.source);
    expect(await store.events('s', { limit: 10 })).toMatchObject([{ text: 'a' }, { text: 'b' }, { text: 'c' }]);
  });

  it('lets one of two writers advance a source, and changes nothing for the other', async () => {
    const one = await open();
    const other = await open();
    await one.append(batch('s', 1, [prompt('a')]));
    expect(await other.append(batch('s', 1, [prompt('b')]))).toBe('conflict');
    expect(await other.append(batch('s', 3, [prompt('c')]))).toBe('conflict');
    expect(ids(await other.events('s', { limit: 10 }))).toEqual(['a']);
  });

  it('keeps the cursor of a batch without events, and makes no session for it', async () => {
    const store = await open();
    const { source, ...rest } = batch('s', 1, []);
    const skipped = { damaged: 2, unknown: 3, unfinished: 1 };
    await store.append({ ...rest, source: { ...source, skipped } });
    expect(await store.totals()).toEqual({ sessions: 0, events: 0, handoffs: 0, skipped, lastCaptureAt: at(1) });
  });

  it('pages through interleaved sessions in the order of arrival, whatever the times say', async () => {
    const store = await open();
    const all = Array.from({ length: 300 }, (_, index) => prompt(`e${index}`, 'word '.repeat(200), 300 - index));
    for (let version = 1; version <= 10; version++) {
      await store.append(batch('s', version, all.slice(version * 30 - 30, version * 30)));
      await store.append(batch('other', version, [prompt(`o${version}`)]));
    }
    const first = await store.events('s', { limit: 170 });
    const rest = await store.events('s', { after: first.at(-1)?.position, limit: 170 });
    expect([first.length, ...ids([...first, ...rest])]).toEqual([170, ...ids(all)]);
  });

  it('numbers events from 1 in each session, and pages backwards', async () => {
    const store = await open();
    await store.append(batch('other', 1, [prompt('o')]));
    await store.append(
      batch('s', 1, [prompt('a'), prompt('b'), { id: 'c', at: at(0), kind: 'compaction' }, prompt('d')]),
    );
    expect(await store.events('s', { before: 4, limit: 2 })).toMatchObject([{ position: 2 }, { position: 3 }]);
    expect(ids(await store.events('s', { before: 4, kind: 'prompt', limit: 1 }))).toEqual(['b']);
    expect(ids(await store.events('s', { before: Number.MAX_SAFE_INTEGER, limit: 1 }))).toEqual(['d']);
  });

  it('finds events by kind, and by the start of their id taken as plain text', async () => {
    const store = await open();
    await store.append(batch('s', 1, [prompt('ab1'), { id: 'ab2', at: at(0), kind: 'compaction' }, prompt('ac')]));
    expect(ids(await store.events('s', { kind: 'compaction', limit: 10 }))).toEqual(['ab2']);
    expect(ids(await store.findEvents('ab', 10))).toEqual(['ab1', 'ab2']);
    expect(await store.findEvents('a%', 10)).toEqual([]);
  });

  it('sums up a session, which its first prompt settles in place', async () => {
    const store = await open();
    const reply: Event = { id: 'r', at: at(5), kind: 'reply', text: 'early', agent: 'helper' };
    await store.append(batch('s', 1, [reply], { cwd: '/elsewhere', worktree: '/elsewhere', project: 'other' }));
    await store.append(batch('s', 2, [prompt('a', 'a', 9)], { title: 'first', cwd: '/shop', branch: 'main' }));
    await store.append(batch('s', 3, [prompt('b', 'b', 2)], { title: 'second', worktree: '/moved', branch: 'fix' }));
    expect(await store.session('s')).toEqual({
      id: 's',
      harness: 'test',
      project: 'shop',
      worktree: '/shop',
      cwd: '/shop',
      title: 'first',
      branch: 'fix',
      headless: false,
      startedAt: at(2),
      updatedAt: at(9),
      events: 3,
      prompts: 2,
    });
  });

  it('lists sessions by place and id, the latest first', async () => {
    const store = await open();
    await store.append(batch('old', 1, [prompt('a', 'a', 1)]));
    await store.append(batch('new', 1, [prompt('b', 'b', 3)], { worktree: '/shop-2' }));
    await store.append(
      batch('other', 1, [{ id: 'c', at: at(2), kind: 'compaction' }], { project: 'blog', worktree: '/blog' }),
    );
    expect(ids(await store.sessions())).toEqual(['new', 'other', 'old']);
    expect(ids(await store.sessions({ project: 'shop', limit: 1 }))).toEqual(['new']);
    expect(ids(await store.sessions({ worktree: '/shop' }))).toEqual(['old']);
    expect(ids(await store.sessions({ idPrefix: 'o' }))).toEqual(['other', 'old']);
    expect(ids(await store.sessions({ prompted: true }))).toEqual(['new', 'old']);
  });
}
