import { join } from 'node:path';
import { type ImportItem, type Origin, textOf } from '@carryon/memory/internal/knowledge';
import { attempt, changedAt, filesIn } from '../files.ts';
import type { Importer } from '../importer.ts';
import { readPage } from '../pages.ts';
import { idFrom, summary, timeOf } from '../records.ts';
import { readEntries, readRegistry } from './entries.ts';
import { readTasks } from './tasks.ts';

export const ccmemo: Importer = {
  name: 'ccmemo',
  roots: ({ worktree }) => [join(worktree, '.claude')],
  signs: ['knowledge/entries', 'tasks/readme.md', 'context-checkpoints'],

  *read(root, { worktree }) {
    const origin = { folder: worktree };
    yield* readRegistry(root, origin);
    yield* readEntries(root, origin);
    yield* readTasks(root, origin);
    for (const source of filesIn(root, 'context-checkpoints'))
      yield* attempt(source, () => readCheckpoint(root, source, origin));
  },
};

function readCheckpoint(root: string, source: string, origin: Origin): ImportItem {
  const path = join(root, source);
  const { fields, text } = readPage(path);
  const named = textOf(fields.session_id);
  const id = named && named !== 'unknown' ? named : `${idFrom(text)}-ccmemo`;
  const at = timeOf(fields.created, 'local') ?? changedAt(path).toISOString();
  return {
    type: 'session',
    source,
    origin,
    id,
    formerId: `ccmemo-${idFrom(text)}`,
    turns: [],
    summaries: [summary(id, at, text)],
  };
}
