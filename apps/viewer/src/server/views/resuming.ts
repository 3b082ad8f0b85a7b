import { oneLine, type Session } from '@carryon/core';
import { sessionTitle } from '@carryon/engine/text';
import { type Source, unlessUnknown } from '../view.ts';

const TITLE_BYTES = 50;

/** An imported session's id may hold anything, and the command is meant to be pasted into a shell. */
const word = (text: string) => (/^\w[\w@.:-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** What carries a session's work on, from any folder. One that came from another tool needs a harness named. */
export async function resumeCommand({ carryon }: Source, { id, harness }: Session): Promise<string> {
  const { harnesses } = await carryon.harnesses.list();
  const other = harnesses.some(({ name }) => name === harness) ? undefined : harnesses.find(({ launch }) => launch);
  return `carryon resume ${word(id)}${other ? ` --in ${word(other.name)}` : ''}`;
}

/** The sessions before and after one. A successor that is in its first turn has no title yet. */
export async function lineageOf({ carryon }: Source, sessionId: string) {
  const { predecessor, successors } = await carryon.handoffs.lineage(sessionId);
  const titled = successors.map(async (id) => {
    const session = await carryon.history.session(id).catch(unlessUnknown);
    return { id, title: session && oneLine(sessionTitle(session), TITLE_BYTES) };
  });
  return { predecessor, successors: await Promise.all(titled) };
}
