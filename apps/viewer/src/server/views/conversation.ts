import { CarryonError, oneLine, type Session, type StoredEvent } from '@carryon/core';
import { projectName, sessionTitle } from '@carryon/engine/text';
import { eventPages, lookUp } from '@carryon/memory';
import { readStretch } from '../reading/stretch.ts';
import { paired, turnsOf } from '../reading/turns.ts';
import { id, position, type Source, unlessUnknown, view } from '../view.ts';
import { doubtsOf } from './rejections.ts';
import { lineageOf, resumeCommand } from './resuming.ts';

/** How many prompts are listed on either side of a stretch. */
const PROMPTS_AROUND = 100;
const MOST_PROMPTS = 3 * PROMPTS_AROUND;

/** As stored, since its place says how to mask what it holds. */
export async function storedSession({ carryon, archive }: Source, given: string): Promise<Session> {
  const found = await carryon.history.session(given);
  return (await archive.store.session(found.id)) ?? found;
}

/** What stands above a session: its facts, and the sessions before and after it. */
export const heading = view({ id }, async (source, query) => {
  const { carryon } = source;
  const session = await carryon.history.session(query.id);
  const { predecessor, successors } = await lineageOf(source, session.id);
  const resume = await resumeCommand(source, session);
  return {
    session,
    title: sessionTitle(session),
    folder: projectName(session.worktree),
    predecessor,
    successors,
    resume,
    doubts: await doubtsOf(source, session.id),
  };
});

const at = position.optional();

/** A stretch of the main conversation. */
export const stretch = view({ id, at, from: at, before: at }, async (source, { id, ...wanted }) => {
  const session = await storedSession(source, id);
  const { rows, ...rest } = await readStretch(source, session, wanted);
  return { turns: await turnsOf(source.archive, session, rows, wanted.at), ...rest };
});

/** All that one subagent did. */
export const subagent = view({ id, key: position, at }, async (source, query) => {
  const { archive, outlines } = source;
  const session = await storedSession(source, query.id);
  const { positions = [] } = (await outlines.of(archive, session)).subagents.find(({ key }) => key === query.key) ?? {};
  const wanted = new Set(positions);
  const events: StoredEvent[] = [];
  for await (const page of eventPages(archive.store, session.id, query.key - 1)) {
    events.push(...page.filter((event) => wanted.has(event.position)));
    if (events.length === wanted.size) break;
  }
  return turnsOf(archive, session, paired(events), query.at);
});

/** One event, and the result that goes with it, with nothing cut. */
export const turn = view({ id, event: position, result: at }, async (source, query) => {
  const session = await storedSession(source, query.id);
  const read = async (position: number) =>
    (await source.archive.store.events(session.id, { after: position - 1, limit: 1 }))[0];
  const [event, result] = [await read(query.event), query.result ? await read(query.result) : undefined];
  if (!event) throw new CarryonError('id-unknown', 'The session has no such event.', 'Load the page again.');
  return turnsOf(source.archive, session, [{ event, result }], event.position);
});

/** The chart, the subagents and what was rewound. */
export const outline = view({ id }, async (source, query) => {
  const session = await storedSession(source, query.id);
  const { results: _, subagents, ...rest } = await source.outlines.of(source.archive, session);
  const named = subagents.map(({ key, after, name, task, calls }) => ({ key, after, name, task, calls }));
  const masked = await source.archive.masked(named, session);
  return { ...rest, subagents: masked.map((each) => ({ ...each, task: oneLine(each.task, 200) })) };
});

/** The prompts from a position on, and the nearest before it. */
export const prompts = view({ id, from: position }, async (source, { id, from }) => {
  const { archive } = source;
  const session = await storedSession(source, id);
  const found = [
    ...(await archive.store.events(session.id, { kind: 'prompt', before: from, limit: PROMPTS_AROUND })),
    ...(await archive.store.events(session.id, { kind: 'prompt', after: from - 1, limit: MOST_PROMPTS })),
  ];
  return promptLines(await archive.masked(found, session));
});

export const promptLines = (events: StoredEvent[]) =>
  events.flatMap((event) =>
    event.kind === 'prompt' && !event.agent ? { position: event.position, text: oneLine(event.text, 120) } : [],
  );

/** Where an id leads: to an event with nothing cut, or to a session. What only a team's server has comes as text. */
export const event = view({ id }, async (source, query) => {
  const { carryon, archive } = source;
  const found = await lookUp(archive.store, query.id).catch(unlessUnknown);
  if (!found) return { shared: (await carryon.history.show(query.id, { around: 3 })).text };
  if (!('kind' in found)) return { sessionId: found.id };
  return {
    sessionId: found.sessionId,
    event: await archive.masked(found, await storedSession(source, found.sessionId)),
  };
});
