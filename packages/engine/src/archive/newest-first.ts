import type { SessionStatistics, TranscriptReader } from '@carryon/core';

/** A transcript may be touched for a while after its last event. */
const SLACK_MS = 86_400_000;
const LARGEST_WAVE = 64;

interface Transcript {
  path: string;
  modifiedAt: number;
  reader: TranscriptReader;
}

/**
 * Puts transcripts that have never been read in order, the newest sessions' first. A search for common words reads only
 * the sessions with the highest keys, so each is also given the key that it would have got had the oldest come first.
 */
export function newestFirst<T extends Transcript>(
  transcripts: T[],
  stored: readonly SessionStatistics[],
): (T & { sessionKey: number })[] {
  const groups = new Map<string, { members: T[]; modifiedAt: number }>();
  for (const transcript of transcripts) {
    const { path, reader, modifiedAt } = transcript;
    const name = `${reader.harness} ${reader.groupOf?.(path) ?? ''}`;
    const group = groups.get(name) ?? { members: [], modifiedAt };
    group.members.push(transcript);
    group.modifiedAt = Math.max(group.modifiedAt, modifiedAt);
    groups.set(name, group);
  }
  const sorted = [...groups.values()].sort((a, b) => b.modifiedAt - a.modifiedAt);

  // An ingest that was cut short has left a gap for the older ones. The others go on top.
  const gap = widestGap(stored);
  const older = sorted.filter(({ modifiedAt }) => modifiedAt <= gap.until + SLACK_MS).length;
  const onTop = sorted.length - Math.min(older, gap.width);
  const top = (stored.at(-1)?.key ?? 0) + onTop;
  const keyed = sorted.map(({ members }, rank) => {
    const sessionKey = rank < onTop ? top - rank : gap.below - 1 - (rank - onTop);
    return members.map((member) => ({ ...member, sessionKey }));
  });
  return inWaves(keyed).flat();
}

/** The first alone, then the next two backwards, the next four, and so on. Keys that only fall leave pages half empty. */
function inWaves<T>(items: T[]): T[] {
  const waves: T[][] = [];
  for (let start = 0, size = 1; start < items.length; start += size, size = Math.min(size * 2, LARGEST_WAVE))
    waves.push(items.slice(start, start + size).reverse());
  return waves.flat();
}

/** The longest stretch of unused keys, with the key and the time of the session above it. */
function widestGap(stored: readonly SessionStatistics[]) {
  let widest = { width: 0, below: 0, until: 0 };
  for (const [index, { key, updatedAt }] of stored.entries()) {
    const width = key - (stored[index - 1]?.key ?? 0) - 1;
    if (width > widest.width) widest = { width, below: key, until: updatedAt };
  }
  return widest;
}
