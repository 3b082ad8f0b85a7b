import type { PatchedFile } from '@carryon/core';
import type { Patch } from '../../../snapshot/capture.ts';

/** What `git diff` printed, as a patch. A file that comes twice counts once: staged changes may follow all changes. */
export function patchFrom(diff: string): Patch {
  const parts = new Map<string, string>();
  for (const part of diff.split(/(?<=\n)(?=diff --git )/)) {
    const path = /^diff --git .* "?b\/(.*?)"?\n/.exec(part)?.[1];
    if (path && !parts.has(path)) parts.set(path, part.endsWith('\n') ? part : `${part}\n`);
  }
  const binary = [...parts].flatMap(([path, part]) => (/^Binary files /m.test(part) ? path : []));
  for (const path of binary) parts.delete(path);
  return {
    text: Buffer.from([...parts.values()].join('')),
    files: [...parts].map(([path, part]) => ({ path, change: changeIn(part) })),
    omitted: binary.map((path) => ({ path, reason: 'binary' })),
  };
}

function changeIn(part: string): PatchedFile['change'] {
  if (/^new file mode /m.test(part)) return 'added';
  return /^deleted file mode /m.test(part) ? 'deleted' : 'modified';
}
