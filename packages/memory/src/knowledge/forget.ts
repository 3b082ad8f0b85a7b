import { type TextTombstone, textTombstone, withoutForgotten } from '../privacy/forgotten-text.ts';
import { withMaskedFields } from './files/page.ts';
import { readEach } from './files/shelf.ts';
import type { Library } from './library.ts';
import { dropVectors } from './lookup/meaning.ts';
import { journalOf } from './plans/log.ts';

export interface Forgotten {
  /** The files that held the text, and hold it no longer. */
  changed: string[];
  /** Those that still do: they are in the checkout, cannot be read, or have it in their names. */
  left: string[];
}

/** Replaces a text, or those that were forgotten before, in any letter case, in all of a library that is outside the checkout. */
export function forgetInLibrary(
  library: Library,
  text: string | TextTombstone[],
  { dryRun = false } = {},
): Promise<Forgotten> {
  const tombstones = typeof text === 'string' ? [textTombstone(text)] : text;
  const forget = (each: string) => withoutForgotten(each, tombstones);
  const holds = (each: string) => forget(each) !== each;
  return library.writing(() => {
    const changed = new Set<string>();
    const left = new Set<string>();
    for (const shelf of [...library.shelves, library.versions]) {
      readEach(shelf.files(), (file) => {
        const path = shelf.shownPath(file);
        const before = shelf.read(file);
        if (holds(before)) left.add(path);
        if (holds(before) && !shelf.shared) {
          const after = forget(withMaskedFields(before, path, forget));
          if (!dryRun) {
            shelf.write(file, after, before);
            dropVectors(library, shelf);
          }
          changed.add(path);
          left.delete(path);
        }
        if (holds(file.replaceAll('-', ' '))) left.add(path);
      });
    }
    const journal = journalOf(library);
    const lines = journal.lines();
    if (lines.some((line) => holds(line.text ?? ''))) {
      if (!dryRun) journal.replace(lines.map((line) => ({ ...line, text: line.text && forget(line.text) })));
      changed.add(journal.path);
    }
    return { changed: [...changed], left: [...left] };
  });
}
