import { join } from 'node:path';
import { attempt, changedAt, filesIn, readText, skipped } from './files.ts';
import type { Importer } from './importer.ts';
import { idFrom, summary } from './records.ts';

/** Only its Markdown is documented, so each baton comes in whole, as a session of its own. */
export const dejaClaude: Importer = {
  name: 'deja-claude',
  roots: ({ worktree }) => [join(worktree, '.claude', 'deja-claude')],

  read: (root, { worktree }) =>
    filesIn(root).flatMap((source) =>
      attempt(source, () => {
        if (!/^baton(?:-delivered-.*)?\.md$/.test(source))
          return skipped(source, 'Its format is not documented, or it is derived.');
        const text = readText(join(root, source)).trim();
        if (!text) return skipped(source, 'It is empty.');
        const id = `deja-claude-${idFrom(text)}`;
        const summaries = [summary(id, changedAt(join(root, source)).toISOString(), text)];
        const notes = { resumeWith: `The baton that deja-claude wrote: carryon show ${summaries[0]?.id}` };
        return { type: 'session', source, origin: { folder: worktree }, id, turns: [], summaries, notes };
      }),
    ),
};
