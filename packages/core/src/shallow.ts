/** Real inputs nest a dozen deep. Some thousands would overflow the stack of all that walks them, at every ingest. */
const MOST_DEPTH = 200;

function isTooDeep(value: unknown, room: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((item) => isTooDeep(item, room - 1));
}

/** A tool's input, or a note in its place if it is nested too deeply to store. */
export function shallow(input: unknown): unknown {
  return isTooDeep(input, MOST_DEPTH) ? `[left out: nested more than ${MOST_DEPTH} deep]` : input;
}
