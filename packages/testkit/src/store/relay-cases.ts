import type { Store } from '@carryon/core';
import { expect, it } from 'vitest';
import { at, batch, handoff, prompt, receipt, run } from './samples.ts';

export function relayCases(open: () => Promise<Store>): void {
  it('keeps one handoff a session, and loses none of several updates made at once', async () => {
    const store = await open();
    const bump = () => store.updateHandoff('s', (present) => handoff('s', (present?.position ?? 0) + 1));
    await Promise.all([bump(), bump(), bump()]);
    expect(await store.handoff('s')).toEqual(handoff('s', 3));
    expect((await store.totals()).handoffs).toBe(1);
  });

  it('leaves a handoff as it was when its update throws', async () => {
    const store = await open();
    await store.updateHandoff('s', () => handoff('s'));
    const failing = store.updateHandoff('s', () => {
      throw new Error('masking failed');
    });
    await expect(failing).rejects.toThrow('masking failed');
    expect(await store.handoff('s')).toEqual(handoff('s'));
  });

  it('lets only one of two sessions take a handoff', async () => {
    const store = await open();
    const taken = await Promise.all([store.addReceipt(receipt('s', 'a'), 0), store.addReceipt(receipt('s', 'b'), 0)]);
    expect(taken.filter(Boolean)).toHaveLength(1);
    expect(await store.receipts({ from: 's' })).toHaveLength(1);
  });

  it('lists receipts by either end and by worktree, the latest first', async () => {
    const store = await open();
    await store.putRun(run('b', 0, '/blog'));
    for (const each of [receipt('s', 'a'), receipt('s', 'b'), receipt('t', 'a')]) await store.addReceipt(each);
    expect(await store.receipts({ to: 'a' })).toEqual([receipt('t', 'a'), receipt('s', 'a')]);
    expect(await store.receipts({ from: 's', limit: 1 })).toEqual([receipt('s', 'b')]);
    expect(await store.receipts({ worktree: '/blog' })).toEqual([receipt('s', 'b')]);
  });

  it('lists recalls apart from receipts, the latest first', async () => {
    const store = await open();
    const recall = (to?: string) => ({ to, occasion: 'tool' as const, deliveredAt: at(0), bytes: 1, ids: ['e'] });
    for (const to of ['a', 'b', undefined]) await store.addRecall(recall(to));
    expect(await store.recalls({ limit: 2 })).toEqual([recall(), recall('b')]);
    expect(await store.recalls({ to: 'a', limit: 9 })).toEqual([recall('a')]);
    expect(await store.receipts({})).toEqual([]);
  });

  it('revises recalls in place', async () => {
    const store = await open();
    const recall = (to: string, text: string) => ({
      to,
      occasion: 'tool' as const,
      deliveredAt: at(0),
      bytes: 1,
      ids: [],
      text,
    });
    for (const to of ['a', 'b']) await store.addRecall(recall(to, 'old'));
    await store.reviseRecalls((present) => (present.to === 'a' ? { ...present, text: 'new' } : present));
    expect(await store.recalls({ limit: 9 })).toEqual([recall('b', 'old'), recall('a', 'new')]);
  });

  it("keeps each session's latest run", async () => {
    const store = await open();
    for (const each of [run('a', 1), run('b', 2), run('c', 3, '/blog'), run('a', 4)]) await store.putRun(each);
    expect(await store.runs({ worktree: '/shop', limit: 10 })).toEqual([run('a', 4), run('b', 2)]);
    expect(await store.runs({ limit: 2 })).toEqual([run('a', 4), run('c', 3, '/blog')]);
  });

  it("relinks one worktree's sessions and runs, and no other's", async () => {
    const store = await open();
    await store.append(batch('s', 1, [prompt('a')]));
    await store.append(batch('t', 1, [prompt('b')], { worktree: '/shop-2' }));
    await store.putRun(run('s', 0));
    await store.putWorktree({ project: 'shop', worktree: '/shop' });
    await store.putWorktree({ project: 'shop', worktree: '/shop-2', marker: '1:2' });
    await store.relink('/shop', { project: 'store', worktree: '/store' });
    expect(await store.session('s')).toMatchObject({ project: 'store', worktree: '/store' });
    expect(await store.session('t')).toMatchObject({ project: 'shop', worktree: '/shop-2' });
    expect(await store.run('s')).toEqual(run('s', 0, '/store'));
    expect(await store.worktrees()).toEqual([{ project: 'shop', worktree: '/shop-2', marker: '1:2' }]);
  });
}
