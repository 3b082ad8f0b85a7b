import type { ChainLink } from '@carryon/engine';
import { sessionTitle } from '@carryon/engine/text';
import * as z from 'zod';
import { carryonIn, id, isUnknown, type Source, unlessUnknown, view } from '../view.ts';
import { storedSession } from './conversation.ts';
import { doubtsOf } from './rejections.ts';

const MOST_LISTED = 500;
const MOST_INJECTIONS = 10_000;

async function notesOf({ archive }: Source, sessionId: string) {
  const session = await archive.store.session(sessionId);
  return session && archive.masked((await archive.store.handoff(sessionId))?.notes, session);
}

/** Each chain of sessions that carried one piece of work, from its first; the latest chain first. */
export const handoffs = view({ project: z.string() }, async (source, { project }) => {
  const { chains, problems } = await (await carryonIn(source, project)).handoffs.chains({ limit: MOST_LISTED });
  const described = async (link: ChainLink, _: number, chain: ChainLink[]) => {
    const { sessionId: to, predecessor: from } = link;
    const [receipt] = from ? await source.archive.store.receipts({ from, to, limit: 1 }) : [];
    const received = receipt && { occasion: receipt.occasion, bytes: receipt.bytes };
    // A handoff is named after its request, which a successor may have inherited.
    const isNamesake = chain.some(({ sessionId, title }) => sessionId === from && title === link.title);
    const session = isNamesake ? await source.carryon.history.session(to).catch(unlessUnknown) : undefined;
    const title = session ? sessionTitle(session) : link.title;
    return { ...link, title, received, notes: await notesOf(source, to), doubts: await doubtsOf(source, to) };
  };
  return { chains: await Promise.all(chains.map((chain) => Promise.all(chain.map(described)))), problems };
});

/** The baton that a successor would get now, as `carryon replay --print` gives it. A colleague's handoff has one too. */
export const baton = view({ id, project: z.string().optional() }, async (source, query) => {
  const project = (await source.archive.store.session(query.id))?.project ?? query.project;
  const carryon = project === undefined ? source.carryon : await carryonIn(source, project);
  const found = await carryon.handoffs.peek(query.id);
  return { text: (await found?.baton()) ?? '', notes: found && (await notesOf(source, found.sessionId)) };
});

/** For a session that is not in the archive: what became of it, and the handoff that was shared of it, if one was. */
export const absent = view({ id, project: z.string().optional() }, async (source, query) => {
  const carryon = query.project === undefined ? source.carryon : await carryonIn(source, query.project);
  try {
    return { shared: await (await carryon.handoffs.peek(query.id))?.baton() };
  } catch (error) {
    if (isUnknown(error)) return { fate: `${error.message} ${error.remedy}` };
    throw error;
  }
});

/** All that carryon has put into one session, the oldest first. */
export const injections = view({ id }, async (source, query) => {
  const { archive } = source;
  const session = await storedSession(source, query.id);
  const given = [
    ...(await archive.store.receipts({ to: session.id })).reverse(),
    ...(await archive.store.recalls({ to: session.id, limit: MOST_INJECTIONS })).reverse(),
  ];
  given.sort((a, b) => a.deliveredAt.localeCompare(b.deliveredAt));
  return Promise.all(given.map((each) => archive.maskedRecord(each, session)));
});
