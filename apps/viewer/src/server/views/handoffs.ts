import * as z from 'zod';
import { carryonIn, view } from '../view.ts';

const MOST_LISTED = 500;

/** Each chain of sessions that carried one piece of work, from its first; the latest chain first. */
export const handoffs = view({ project: z.string() }, async (source, { project }) => {
  const { handoffs: all, problems } = await (await carryonIn(source, project)).handoffs.list({ limit: MOST_LISTED });
  const bySession = new Map(all.map((handoff) => [handoff.sessionId, handoff]));
  const chains = new Map<string, typeof all>();
  for (const handoff of all) {
    // Two sessions that have replayed each other form a loop.
    const line = new Set([handoff.sessionId]);
    for (const each of line) {
      const before = bySession.get(each)?.predecessor;
      if (before && bySession.has(before)) line.add(before);
    }
    const first = [...line].find((each) => chains.has(each)) ?? [...line].at(-1) ?? '';
    chains.set(first, [handoff, ...(chains.get(first) ?? [])]);
  }
  const withReceipt = async (handoff: (typeof all)[number]) => {
    const [receipt] = handoff.predecessor
      ? await source.archive.store.receipts({ from: handoff.predecessor, to: handoff.sessionId, limit: 1 })
      : [];
    return { ...handoff, received: receipt && { occasion: receipt.occasion, bytes: receipt.bytes } };
  };
  return {
    chains: await Promise.all([...chains.values()].map((chain) => Promise.all(chain.map(withReceipt)))),
    problems,
  };
});

/** All that carryon has put into one session, the oldest first. */
export const injections = view({ id: z.string().min(1) }, async ({ carryon, archive }, { id }) => {
  const session = await carryon.history.session(id);
  const given = [
    ...(await archive.store.receipts({ to: session.id })),
    ...(await archive.store.recalls({ to: session.id, limit: 10_000 })),
  ];
  given.sort((a, b) => a.deliveredAt.localeCompare(b.deliveredAt));
  return Promise.all(given.map((each) => archive.maskedRecord(each, session)));
});
