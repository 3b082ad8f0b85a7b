import type { Filed } from '../entries/read.ts';

export const FINDING_TYPES = [
  'unreadable',
  'secret',
  'broken-link',
  'missing-file',
  'changed-file',
  'bad-field',
  'duplicate-number',
  'stale',
  'orphan',
  'unlinked',
  'similar-tags',
  'unregistered-tag',
  'unused-tag',
] as const;

/** A change to one file that needs no judgement. It is made to whatever the file holds by then. */
export interface Fix extends Filed {
  what: string;
  change(present: string | undefined): string;
}

export interface Finding {
  type: (typeof FINDING_TYPES)[number];
  /** An entry's id, a tag or a path. */
  subject: string;
  detail: string;
  fixes?: Fix[];
}

/** The items under each of their keys, in their order. */
export function groupBy<Item>(items: Iterable<Item>, keysOf: (item: Item) => string[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key) ?? [];
      group.push(item);
      groups.set(key, group);
    }
  }
  return groups;
}
