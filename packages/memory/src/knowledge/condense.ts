import { byteLength, clip, oneLine, type Session, type StoredEvent } from '@carryon/core';
import type { Archive } from '../archive.ts';
import { eventBody } from '../event-text.ts';
import { eventPages, findAbandoned } from '../session-state.ts';
import { shortPath } from '../views/paths.ts';

interface Item {
  text: string;
  /** Its claim on room. */
  weight: number;
}

/** Below this an item says nothing, and it is better to show fewer. */
const LEAST_BYTES = 100;
const MOST_BYTES_PER_WEIGHT = 600;

export interface Condensed {
  /** Words to find related entries by. */
  subject: string;
  /** The whole session, from its first event to its last, in at most this many bytes. */
  within(bytes: number): string;
}

/** A session's live branch, masked, for a model to read. */
export async function condenseSession(archive: Archive, session: Session): Promise<Condensed> {
  const mask = await archive.maskOf(session);
  const { ids: abandoned } = await findAbandoned(archive.store, session.id);
  const items: Item[] = [];
  const edited = new Set<string>();
  const words: string[] = [];
  for await (const page of eventPages(archive.store, session.id)) {
    for (const event of mask(page.filter(({ id, agent }) => !abandoned.has(id) && !agent))) {
      const item = itemOf(event, session.worktree);
      if (item) items.push({ ...item, text: clip(item.text, item.weight * MOST_BYTES_PER_WEIGHT) });
      if (event.kind === 'prompt' || event.kind === 'reply') words.push(oneLine(event.text, 120));
      if (event.kind === 'call' && event.action?.type === 'edit')
        for (const path of event.action.paths) edited.add(shortPath(path, session.worktree));
    }
  }
  const subject = [words[0], words.at(-1), ...[...edited].slice(0, 5), ...words.slice(1, 20)].join(' ');
  return { subject: subject.replace(/["“”]/g, ' '), within: (bytes) => fitted(items, bytes) };
}

function itemOf(event: StoredEvent, worktree: string): Item | undefined {
  const item = (label: string, weight: number, text = eventBody(event)) => ({ text: `${label}: ${text}`, weight });
  switch (event.kind) {
    case 'prompt':
      return item('User', 10);
    case 'decision':
      return item('Decided', 10);
    case 'plan':
      return item(`Plan, ${event.status}`, 6);
    case 'reply':
      return item('Agent', 5);
    case 'notice':
      return event.topic === 'agent' ? item('Subagent', 3) : undefined;
    case 'result':
      return event.outcome === 'ok' ? item('Result', 0.5) : item('Failed', 3);
    case 'call':
      return event.action?.type === 'read'
        ? item('Read', 0.5, event.action.paths.map((path) => shortPath(path, worktree)).join(', '))
        : item(event.tool, 1.5);
    default:
      return undefined;
  }
}

/** Finds the largest scale at which the items fit. */
function fitted(items: Item[], bytes: number): string {
  let low = 0;
  let high = MOST_BYTES_PER_WEIGHT * 2;
  let best = '';
  for (let round = 0; round < 20 && low < MOST_BYTES_PER_WEIGHT; round++) {
    const scale = (low + high) / 2;
    const text = atScale(items, scale);
    if (byteLength(text) <= bytes) [low, best] = [scale, text];
    else high = scale;
  }
  return best;
}

/**
 * Each item is cut to `scale` bytes for each unit of its weight. Where that is too little, the items of that weight
 * save up their room, and every so many is shown. The first and the last of each weight always are.
 */
function atScale(items: Item[], scale: number): string {
  const last = new Set(new Map(items.map((item) => [item.weight, item])).values());
  const saved = new Map<number, number>();
  const lines = items.flatMap((item) => {
    const { text, weight } = item;
    const room = (saved.get(weight) ?? LEAST_BYTES) + weight * scale;
    const isShown = room >= LEAST_BYTES || last.has(item);
    saved.set(weight, isShown ? 0 : room);
    return isShown ? clip(text, Math.floor(Math.max(room, LEAST_BYTES))) : [];
  });
  return lines.join('\n');
}
