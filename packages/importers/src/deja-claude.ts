import { join } from 'node:path';
import type { ImportItem } from '@carryon/memory/knowledge';
import { attempt, changedAt, filesIn, readText, skipped } from './files.ts';
import { readWritten } from './handoff.ts';
import type { Importer } from './importer.ts';
import { idFrom, timeOf } from './records.ts';

const PENDING = 'baton.md';
const DELIVERED = /^baton-delivered-(?:([\d-]{10}T\d\d)-(\d\d)-(\d\d)-(\d{3})Z|.*)\.md$/;
const AUTOMATIC = /^# (?:Auto-generated|deja-claude:)/;
const EDITED = /(?<=^- \((?:created|edited)\) ).+/gm;

/** It keeps no session's id, so each baton is a session of its own. */
export const dejaClaude: Importer = {
  name: 'deja-claude',
  roots: ({ worktree }) => [join(worktree, '.claude', 'deja-claude')],
  read: (root, { worktree }) =>
    // The pending one comes first, as it may say the same as one that was delivered.
    filesIn(root)
      .sort((a, b) => Number(b === PENDING) - Number(a === PENDING))
      .flatMap((source) => attempt(source, () => readBaton(root, source, worktree))),
};

function readBaton(root: string, source: string, folder: string): ImportItem {
  const [isDelivered, hour, minute, second, fraction] = DELIVERED.exec(source) ?? [];
  if (source !== PENDING && !isDelivered) return skipped(source, 'It repeats a baton, or is derived.');
  const text = readText(join(root, source)).trim();
  if (!text) return skipped(source, 'It is empty.');
  const id = `${idFrom(text)}-deja-claude`;
  const at = timeOf(hour && `${hour}:${minute}:${second}.${fraction}Z`) ?? changedAt(join(root, source)).toISOString();
  const written = { body: text, whole: text, isAutomatic: AUTOMATIC.test(text), edited: text.match(EDITED) ?? [] };
  return {
    type: 'session',
    source,
    origin: { folder },
    id,
    formerId: `deja-claude-${idFrom(text)}`,
    ...readWritten({ tool: 'deja-claude', id, at, ...written }),
    handoff: { at, isPending: source === PENDING },
  };
}
