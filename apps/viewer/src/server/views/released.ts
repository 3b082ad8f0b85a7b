/** Answers that 0.1.0 gave, and that a script may still ask for. The page does not. */
import { eventPages } from '@carryon/memory';
import { paired, turnsOf } from '../reading/turns.ts';
import { id, position, view } from '../view.ts';
import { promptLines, storedSession } from './conversation.ts';

const STRETCH = 200;
const LOOK_AHEAD = 40;

export const session = view({ id }, async (source, query) => {
  const { archive, outlines } = source;
  const found = await storedSession(source, query.id);
  const { points, compactions } = await outlines.of(archive, found);
  const typed = [];
  for await (const page of eventPages(archive.store, found.id))
    typed.push(...page.filter(({ kind }) => kind === 'prompt'));
  const receipts = [
    ...(await archive.store.receipts({ to: found.id })),
    ...(await archive.store.receipts({ from: found.id })),
  ];
  return {
    session: await archive.masked(found, found),
    prompts: promptLines(await archive.masked(typed, found)),
    points,
    compactions: compactions.map((each) => each.position),
    relays: receipts.filter(({ from, to }) => from !== to).map(({ from, to, occasion }) => ({ from, to, occasion })),
    stretch: STRETCH,
  };
});

export const conversation = view({ id, stretch: position }, async (source, query) => {
  const found = await storedSession(source, query.id);
  const after = query.stretch * STRETCH;
  const stored = await source.archive.store.events(found.id, { after, limit: STRETCH + LOOK_AHEAD });
  const rows = paired(stored).filter(({ event }) => event.position <= after + STRETCH);
  return (await turnsOf(source.archive, found, rows)).map(({ event, result, clipped }) => ({
    event: { ...event, clipped },
    result: result && { ...result, clipped },
  }));
});
