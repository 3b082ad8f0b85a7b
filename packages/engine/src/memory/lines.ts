import { oneLine, type StoredEvent } from '@carryon/core';
import type { Change, Digest } from '@carryon/memory';
import { eventBody, eventLabel, shortPath } from '@carryon/memory/internal';
import { day, type Line } from './history.ts';

const FILES_NAMED = 6;

export function eventLine(event: StoredEvent): Line {
  return { id: event.id, text: `- ${event.id} (${eventLabel(event)}): ${oneLine(eventBody(event), 160)}` };
}

export function changeLine({ at, sessionId, worktree, request, files, edits }: Change): Line {
  const named = files.slice(0, FILES_NAMED).map((path) => shortPath(path, worktree));
  const what = `${named.join(', ')}${files.length > named.length ? ` and ${files.length - named.length} more` : ''}`;
  const why = request ? `\n  for request ${request.id}: ${request.text}` : '';
  return { id: edits.at(-1), text: `- ${day(at)}, session ${sessionId}: ${what} (last edit ${edits.at(-1)})${why}` };
}

export function digestLines({ sessions, files }: Digest): Line[] {
  const keyFiles = files.map(({ path }) => path).join(', ');
  return [
    ...(keyFiles ? [{ text: `Files changed most: ${keyFiles}` }] : []),
    ...sessions.map(({ id, at, goal, decisions, next }) => ({
      id,
      text: [
        `- ${day(at)}, session ${id}: ${goal}`,
        ...decisions.map((each) => `Decided: ${each}`),
        ...(next ? [`Next: ${next}`] : []),
      ].join('\n  '),
    })),
  ];
}
