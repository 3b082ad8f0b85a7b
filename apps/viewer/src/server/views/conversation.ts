import { clip, oneLine, type StoredEvent } from '@carryon/core';
import { eventPages, lookUp } from '@carryon/memory';
import * as z from 'zod';
import { view } from '../view.ts';

/** The page draws one stretch of a session at a time, so a long one is as quick as a short one. */
const STRETCH = 200;
/** A call's result comes within a few events of it, even among parallel calls. */
const LOOK_AHEAD = 40;
const MOST_POINTS = 500;
const MOST_BYTES = 12_000;

const id = z.string().min(1);

/** A session's facts, its prompts, and its context's size over time. */
export const session = view({ id }, async ({ carryon, archive }, query) => {
  const found = await carryon.history.session(query.id);
  const prompts: { position: number; text: string }[] = [];
  const compactions: number[] = [];
  const step = Math.ceil(found.events / MOST_POINTS);
  const peaks = new Map<number, { position: number; tokens: number }>();
  for await (const page of eventPages(archive.store, found.id)) {
    for (const { position, ...event } of page.filter(({ agent }) => !agent)) {
      if (event.kind === 'prompt') prompts.push({ position, text: event.text });
      if (event.kind === 'compaction') compactions.push(position);
      const bucket = Math.floor(position / step);
      const tokens = ('usage' in event && event.usage?.contextTokens) || 0;
      if (tokens > (peaks.get(bucket)?.tokens ?? 0)) peaks.set(bucket, { position, tokens });
    }
  }
  const receipts = [
    ...(await archive.store.receipts({ to: found.id })),
    ...(await archive.store.receipts({ from: found.id })),
  ];
  const relays = receipts
    .filter(({ from, to }) => from !== to)
    .map(({ from, to, occasion }) => ({ from, to, occasion }));
  // Masked before they are cut, as half a secret would not be recognised.
  const masked = await archive.masked({ session: found, prompts }, found);
  return {
    session: masked.session,
    prompts: masked.prompts.map(({ position, text }) => ({ position, text: oneLine(text, 120) })),
    points: [...peaks.values()],
    compactions,
    relays,
    stretch: STRETCH,
  };
});

function shortened(event: StoredEvent): StoredEvent & { clipped: boolean } {
  let clipped = false;
  const cut = (_: string, value: unknown) => {
    if (typeof value !== 'string' || value.length <= MOST_BYTES) return value;
    clipped = true;
    return clip(value, MOST_BYTES, '\n[…]\n');
  };
  return { ...JSON.parse(JSON.stringify(event, cut)), clipped };
}

/** One stretch of events, each call with its result. */
export const conversation = view(
  { id, stretch: z.coerce.number().int().min(0) },
  async ({ carryon, archive }, query) => {
    const found = await carryon.history.session(query.id);
    const after = query.stretch * STRETCH;
    const stored = await archive.store.events(found.id, { after, limit: STRETCH + LOOK_AHEAD });
    const events = (await archive.masked(stored, found)).map(shortened);
    const shown = events.filter(({ position }) => position <= after + STRETCH);
    const results = new Map(events.flatMap((each) => (each.kind === 'result' ? [[each.call, each]] : [])));
    const calls = new Set(shown.map((each) => each.id));
    return shown
      .filter((each) => each.kind !== 'result' || !calls.has(each.call))
      .map((each) => ({ event: each, result: results.get(each.id) }));
  },
);

/** An event with nothing cut, or what else has this id. */
export const event = view({ id }, async ({ carryon, archive }, query) => {
  const found = await lookUp(archive.store, query.id);
  if (!('kind' in found)) return { sessionId: found.id };
  return {
    sessionId: found.sessionId,
    event: await archive.masked(found, await carryon.history.session(found.sessionId)),
  };
});
