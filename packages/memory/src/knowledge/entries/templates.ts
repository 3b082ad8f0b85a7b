import { type Page, parsePage } from '../files/page.ts';
import type { Shelf } from '../files/shelf.ts';
import type { Kind } from './entry.ts';

export const HEADINGS: Record<Kind, string[]> = {
  note: ['What', 'Why', 'Context'],
  doc: ['Overview', 'How it works', 'Configuration', 'Usage'],
  adr: ['Context', 'Decision', 'Consequences', 'Alternatives'],
};

/** The first `KIND.md` on these shelves, or else the usual headings. Its front matter gives a new entry more fields. */
export function templateFor(kind: Kind, shelves: Shelf[]): Page {
  const file = `${kind}.md`;
  const shelf = shelves.find((each) => each.stat(file));
  if (shelf) return parsePage(shelf.read(file), shelf.shownPath(file));
  return { fields: {}, body: HEADINGS[kind].map((heading) => `## ${heading}\n`).join('\n') };
}
