import { shortId } from '@carryon/core';
import type { Hit } from '@carryon/memory';
import type { EntryHit } from '@carryon/memory/knowledge';
import type { Line } from '../../archive/quoting.ts';
import { hitNotes, matchLabel } from './hit-notes.ts';

export const day = (timestamp: string) => timestamp.slice(0, 10);

export function hitLine(hit: Hit): Line {
  const { id, kind, tool, at, sessionId, author, snippet } = hit;
  const facts = [
    tool ? `${tool} ${kind}` : kind,
    day(at),
    `session ${shortId(sessionId)}`,
    author && `shared by ${author}`,
    matchLabel(hit),
  ];
  return { id, text: [`- ${id} (${facts.filter(Boolean).join(', ')}): ${snippet}`, ...hitNotes(hit)].join('\n  ') };
}

export function entryLine(hit: EntryHit): Line {
  const { id, kind, status, updated, title, snippet } = hit;
  const facts = [kind, status, updated, matchLabel(hit)].filter(Boolean);
  return { id, text: `- ${id} (${facts.join(', ')}): ${title}. ${snippet}` };
}
