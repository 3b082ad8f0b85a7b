import type { Source } from '../view.ts';

/** Those of an answer's `rejected` lines that are about one of `ids`, worded as a search's hit has them. */
export const doubtsAbout = (ids: (string | undefined)[], rejected: string[] = []) =>
  ids.flatMap((id) =>
    rejected.filter((line) => line.includes(` (${id}):`)).map((line) => line.replace(` (${id}):`, ':')),
  );

/** Why the user has rejected a session, if they have. A digest reads all of it, so only one with such a mark is asked. */
export async function doubtsOf({ carryon, archive }: Source, session: string): Promise<string[]> {
  const marks = await archive.store.findEvents(`rejected-${session}-`, 1);
  return marks.length > 0 ? doubtsAbout([session], (await carryon.history.digest({ session })).rejected) : [];
}
