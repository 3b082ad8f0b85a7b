import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import type { Library } from '@carryon/memory/knowledge';

/** Has a person change a text, and gives the result. `problem` says that this ended badly, so nothing is to be saved. */
export type Editor = (text: string) => Promise<{ text: string; problem?: Error }>;

/** Gives `save` what the user makes of `text`. If that fails, their work is kept in a file, masked. */
export async function saveEdited<T>(
  library: Library,
  editor: Editor | undefined,
  text: string,
  save: (edited: string) => Promise<T>,
): Promise<T> {
  if (!editor)
    throw new CarryonError(
      'usage',
      'There is no terminal to open an editor in.',
      'Give the text with --body or --file.',
    );
  const { text: edited, problem } = await editor(text);
  if (edited === text || !edited.trim())
    throw problem ?? new CarryonError('unchanged', 'The text was left as it was, or empty.', 'Nothing was saved.');
  try {
    if (problem) throw problem;
    return await save(edited);
  } catch (cause) {
    const kept = join(mkdtempSync(join(tmpdir(), 'carryon-')), 'draft.md');
    writeFileSync(kept, library.options.mask(edited, false), { mode: 0o600 });
    const remedy = `Your text is kept in ${kept}, which --file takes.`;
    throw new CarryonError('draft-unsaved', describeError(cause), remedy, { cause });
  }
}
