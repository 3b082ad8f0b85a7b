import type { Handoff, Place, Recall, Session, Store, Tombstone } from '@carryon/core';
import { applyTombstones } from '../privacy/apply-tombstones.ts';
import { rewrite, titleOf } from '../privacy/rewrite.ts';
import type { Masking } from '../privacy/screen.ts';
import { handoffEntry } from '../search/entry.ts';
import { type Copied, copySession, copyVectors } from './copy.ts';

const ALL = 2 ** 31 - 1;

interface Options {
  except: string[];
  maskingOf(place: Place): Promise<Masking>;
}

/** `Archive.absorb`. */
export async function absorb(store: Store, other: Store, { except, maskingOf }: Options): Promise<Copied> {
  const known = new Set((await store.worktrees()).map(({ worktree }) => worktree));
  for (const worktree of await other.worktrees()) if (!known.has(worktree.worktree)) await store.putWorktree(worktree);

  let tombstones = await agreeOnForgetting(store, other);
  const sessions = (await other.sessions()).filter(({ id }) => !except.includes(id)).reverse();
  for (const place of new Map(sessions.map((session) => [session.worktree, session])).values()) {
    const there = sessions.filter(({ worktree }) => worktree === place.worktree);
    const { mask, screen } = await maskingOf(place);
    await rewrite(other, there, mask, screen);
  }

  const copied: Copied = { sessions: 0, events: 0 };
  for (const session of sessions) {
    const copy = () => copySession(other, store, session.id, { tombstones, compare: false, records: false });
    let events = await copy();
    for (; events === 'conflict'; events = await copy()) tombstones = await agreeOnForgetting(store, other);
    copied.events += events;
    if (events > 0) copied.sessions++;
    await addTitle(store, session);
    await addHandoff(store, other, session.id);
  }
  await addLogs(store, other);
  await copyVectors(other, store, { replaceModel: false });
  return copied;
}

/** Returns how many of the store's tombstones `other` now heeds. A session that only one has let expire is kept. */
async function agreeOnForgetting(store: Store, other: Store): Promise<number> {
  const held = new Set([...(await store.sessions()), ...(await other.sessions())].map(({ id }) => id));
  const counts = (tombstone: Tombstone) => tombstone.type !== 'expiry' || !held.has(tombstone.sessionId);
  await applyTombstones(store, (await other.tombstones(0)).filter(counts));
  const all = await store.tombstones(0);
  await applyTombstones(other, all.filter(counts));
  return all.length;
}

/** For a session whose own row was lost. */
async function addTitle(store: Store, { id, title }: Session): Promise<void> {
  if (title !== undefined) return;
  const first = titleOf(await store.events(id, { kind: 'prompt', limit: 1 }));
  await store.reviseRecords(id, {
    facts: (facts) => ({ ...facts, title: facts.title ?? first }),
    cursor: (cursor) => cursor,
    receipt: (receipt) => receipt,
  });
}

/** The store's own handoff is the later. It may have been made anew from a transcript, which has no notes or patch. */
async function addHandoff(store: Store, other: Store, id: string): Promise<void> {
  const theirs = await other.handoff(id);
  const session = await store.session(id);
  if (!theirs || !session) return;
  // The same event need not have the same position in both.
  const [last] = await other.events(id, { after: theirs.position - 1, limit: 1 });
  const [same] = last ? await store.findEvents(last.id, 1) : [];
  const position =
    same && last?.position === theirs.position ? same.position : Math.min(theirs.position, session.events);
  const merged = (present: Handoff | undefined): Handoff => {
    if (!present || present.writtenAt < theirs.writtenAt) return { ...theirs, position };
    const { notes = theirs.notes, snapshot = theirs.snapshot, requestedAt = theirs.requestedAt } = present;
    return { ...present, notes, snapshot, requestedAt };
  };
  await store.updateHandoff(id, merged, handoffEntry);
}

async function addLogs(store: Store, other: Store): Promise<void> {
  for (const run of await other.runs({ limit: ALL })) if (!(await store.run(run.sessionId))) await store.putRun(run);
  for (const receipt of (await other.receipts({})).reverse()) {
    const known = await store.receipts({ from: receipt.from, to: receipt.to });
    if (!known.some(({ deliveredAt }) => deliveredAt === receipt.deliveredAt)) await store.addReceipt(receipt);
  }
  const recalls = new Set((await store.recalls({ limit: ALL })).map(identityOf));
  for (const recall of (await other.recalls({ limit: ALL })).reverse())
    if (!recalls.has(identityOf(recall))) await store.addRecall(recall);
}

/** Not its text, which one store may have had to take out. */
const identityOf = ({ to, deliveredAt, occasion, bytes }: Recall) => JSON.stringify([to, deliveredAt, occasion, bytes]);
