import type { Session } from '@carryon/core';
import type { Source } from '../view.ts';

/** An imported session's id may hold anything, and the command is meant to be pasted into a shell. */
const word = (text: string) => (/^\w[\w@.:-]*$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** What carries a session's work on, from any folder. One that came from another tool needs a harness named. */
export async function resumeCommand({ carryon }: Source, { id, harness }: Session): Promise<string> {
  const { harnesses } = await carryon.harnesses.list();
  const other = harnesses.some(({ name }) => name === harness) ? undefined : harnesses.find(({ launch }) => launch);
  return `carryon resume ${word(id)}${other ? ` --in ${word(other.name)}` : ''}`;
}
