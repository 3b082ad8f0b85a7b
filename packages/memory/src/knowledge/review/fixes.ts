import { createPatch, FILE_HEADERS_ONLY } from 'diff';
import { type Entry, tagsOf } from '../entries/entry.ts';
import { filed } from '../entries/read.ts';
import { listOf } from '../files/fields.ts';
import { editPage, parsePage } from '../files/page.ts';
import type { Library } from '../library.ts';
import type { Fix } from './finding.ts';

/** A fix to one of an entry's lists. It leaves `updated` alone, since nobody has checked what the entry says. */
export function listFix(
  library: Library,
  entry: Entry,
  field: 'tags' | 'see' | 'ref',
  what: string,
  change: (items: string[]) => string[],
): Fix {
  return {
    ...filed(library, entry),
    what,
    change(present = '') {
      const items = (field === 'tags' ? tagsOf : listOf)(parsePage(present, entry.path).fields[field]);
      const changed = [...new Set(change(items))];
      return changed.join() === items.join()
        ? present
        : editPage(present, entry.path, { fields: { [field]: changed } });
    },
  };
}

/** What a fix would do now, as a masked diff, and the way to do exactly that. Undefined if it would change nothing. */
export function previewFix(library: Library, { shelf, file, change }: Fix) {
  const before = shelf.readIfPresent(file);
  const after = change(before);
  if (after === before) return undefined;
  const options = { context: 1, headerOptions: FILE_HEADERS_ONLY };
  const from = shelf.mask(before ?? '');
  const to = shelf.mask(after);
  // Where masking is the change, both sides look alike, and the lines that it touches are shown as added.
  const kept = from === to ? withoutLinesLacking(from, before ?? '') : from;
  return {
    diff: createPatch(shelf.shownPath(file), kept, to, undefined, undefined, options),
    apply: () => library.writing(() => shelf.write(file, after, before)),
  };
}

function withoutLinesLacking(text: string, other: string): string {
  const lines = new Set(other.split('\n'));
  return text
    .split('\n')
    .filter((line) => lines.has(line))
    .join('\n');
}
