import { basename } from 'node:path';
import { styleText } from 'node:util';
import { oneLine, shortId } from '@carryon/core';
import { isEntryHit } from '@carryon/engine';
import { hitNotes, matchLabel } from '@carryon/engine/text';
import type { Hit } from '@carryon/memory';
import type { EntryHit } from '@carryon/memory/knowledge';
import { count, localTime } from './output.ts';

/** A hit for a person to read. With `all`, it names its project. Its lines are not wrapped, so that they can be copied. */
export function describeHit(hit: Hit | EntryHit, { all, isStyled }: { all?: boolean; isStyled: boolean }): string {
  const lines = [
    isStyled ? styleText('dim', heading(hit, all)) : heading(hit, all),
    isStyled ? highlighted(hit) : hit.snippet,
    ...(isEntryHit(hit) ? [] : hitNotes(hit)),
  ];
  return lines.join('\n  ');
}

function heading(hit: Hit | EntryHit, all: boolean | undefined): string {
  if (isEntryHit(hit)) {
    const facts = [hit.id, hit.updated, `${hit.status} ${hit.kind}`, hit.title, matchLabel(hit), all && hit.path];
    return facts.flatMap((fact) => (fact ? oneLine(fact, 300) : [])).join('  ');
  }
  const { id, at, kind, tool, sessionId, worktree, author, duplicates } = hit;
  const facts = [
    id,
    localTime(at),
    tool ? `${tool} ${kind}` : kind,
    `session ${shortId(sessionId)}`,
    matchLabel(hit),
    author && `shared by ${author}`,
    all && `in ${basename(worktree)}`,
    duplicates.length > 0 && `and ${count(duplicates.length, 'near-duplicate')}`,
  ];
  return facts.flatMap((fact) => (fact ? oneLine(fact, 100) : [])).join('  ');
}

function highlighted({ snippet, highlights }: Hit | EntryHit): string {
  const parts = highlights.map(
    ([start, end], index) =>
      snippet.slice(highlights[index - 1]?.[1] ?? 0, start) + styleText('bold', snippet.slice(start, end)),
  );
  return parts.join('') + snippet.slice(highlights.at(-1)?.[1] ?? 0);
}
