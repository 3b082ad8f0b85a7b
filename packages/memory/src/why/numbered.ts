import type { Archive } from '../archive.ts';
import type { Selection } from '../views/selection.ts';
import { endsWithPath, findEvents, visibleSession } from '../work/lookup.ts';

const RESULTS_READ = 60;
const NUMBERED = /^ *(\d+)(?:→|\t|:)(.*)$/gm;

/** The part of a file that a tool's result shows, with each line at its number. Undefined if it numbers none. */
export function shownIn(output: string): string[] | undefined {
  const lines: string[] = [];
  for (const [, number, text = ''] of output.matchAll(NUMBERED))
    if (Number(number) < 1e6) lines[Number(number) - 1] = text;
  return lines.length > 0 ? lines : undefined;
}

/** A file as a session last saw it around `line`, for when it is not on this disk. */
export async function lastSeen(
  archive: Archive,
  selection: Selection,
  file: string,
  line: number,
): Promise<{ text: string; at: string } | undefined> {
  for (const result of await findEvents(archive, selection, { kind: 'result', file, limit: RESULTS_READ })) {
    const lines = shownIn(result.text);
    if (lines?.[line - 1] === undefined) continue;
    const [call] = await archive.store.findEvents(result.call, 1);
    const paths = call?.kind === 'call' && call.action && 'paths' in call.action ? call.action.paths : [];
    const session = paths.some((path) => endsWithPath(path, file)) && (await visibleSession(archive, result.sessionId));
    if (session) return { text: await archive.masked(lines.join('\n'), session), at: result.at };
  }
  return undefined;
}
