import { oneLine, type StoredEvent } from '@carryon/core';
import type { Change, Digest, KnownFix, PastError, Recipe } from '@carryon/memory';
import { eventBody, eventLabel, projectName, shortPath } from '@carryon/memory/internal';
import type { Line } from '../../archive/quoting.ts';
import { day } from './hit-lines.ts';

const FILES_NAMED = 6;
const STEPS_NAMED = 3;

/** Where lines come from several projects, each says from which. */
interface Style {
  withProject?: boolean;
}

const projectOf = (worktree: string | undefined, { withProject }: Style) =>
  withProject && worktree ? `, in project ${projectName(worktree)}` : '';
const times = (count: number) => (count === 1 ? 'once' : `${count} times`);

export function eventLine(event: StoredEvent): Line {
  return { id: event.id, text: `- ${event.id} (${eventLabel(event)}): ${oneLine(eventBody(event), 160)}` };
}

export function changeLine({ at, sessionId, worktree, request, files, edits }: Change): Line {
  const named = files.slice(0, FILES_NAMED).map((path) => shortPath(path, worktree));
  const what = `${named.join(', ')}${files.length > named.length ? ` and ${files.length - named.length} more` : ''}`;
  const why = request ? `\n  for request ${request.id}: ${request.text}` : '';
  return { id: edits.at(-1), text: `- ${day(at)}, session ${sessionId}: ${what} (last edit ${edits.at(-1)})${why}` };
}

/** What was done, to follow "got past it by". */
export function describeFix({ files, commands, change, worktree }: KnownFix): string {
  const last = (items: string[]) =>
    `${items.slice(-STEPS_NAMED).join(', ')}${items.length > STEPS_NAMED ? ' and more' : ''}`;
  const edited = last(files.map((path) => oneLine(shortPath(path, worktree), 100)));
  const done = [
    edited && `editing ${edited}${change ? ` (${change})` : ''}`,
    commands.length > 0 && `running ${last(commands.map((command) => `\`${oneLine(command, 120)}\``))}`,
  ];
  return done.filter(Boolean).join(' and ');
}

export function errorLine(
  { id, at, worktree, error, command, sessions, runs, fixes }: PastError,
  style: Style = {},
): Line {
  const met = `${times(runs)} in ${sessions === 1 ? 'one session' : `${sessions} sessions`}`;
  const ways = fixes.flatMap((fix) => [
    `${day(fix.at)}, session ${fix.sessionId} got past it by ${describeFix(fix)} (after ${fix.id})`,
    ...(fix.reason ? [`  The agent said: ${fix.reason}`] : []),
  ]);
  const parts = [
    `- ${oneLine(error, 300) || 'A failure'}`,
    `Met ${met}${projectOf(worktree, style)}, last on ${day(at)} from \`${oneLine(command, 120)}\` (${id})`,
    ...(ways.length > 0 ? ways : ['No fix is on record.']),
  ];
  return { id, text: parts.join('\n  ') };
}

export function recipeLine(recipe: Recipe, style: Style = {}): Line {
  const { id, at, worktree, command, folder, description, passed, failed, failedAt } = recipe;
  const facts = [
    `In ${folder === '.' ? "the project's root" : oneLine(folder, 200)}${projectOf(worktree, style)}.`,
    `Worked ${times(passed)}, last on ${day(at)} (${id}).`,
    failed > 0 &&
      `Failed ${times(failed)}${failedAt ? `, and has not worked since it did on ${day(failedAt)}` : ' before that'}.`,
    description && `"${oneLine(description, 100)}"`,
  ];
  return { id, text: `- ${command}\n  ${facts.filter(Boolean).join(' ')}` };
}

function sessionLine(session: Digest['sessions'][number], style: Style): Line {
  const { id, at, worktree, goal, requests = [], moreRequests, done = [], decisions, open = [], next } = session;
  const asked = requests.flatMap(({ text, outcome }, index) => [
    ...(index === 1 && moreRequests ? [`(${moreRequests} more requests)`] : []),
    `Asked: ${text}`,
    ...(outcome ? [`  → ${outcome}`] : []),
  ]);
  const parts = [
    `- ${day(at)}${projectOf(worktree, style)}, session ${id}${asked.length > 0 ? '' : `: ${goal}`}`,
    ...asked,
    ...(session.lastWord ? [`  → ${session.lastWord}`] : []),
    ...done.map((each) => `Done: ${each}`),
    ...decisions.map((each) => `Decided: ${each}`),
    ...open.map((each) => `Open: ${each}`),
    ...(next ? [`Next: ${next}`] : []),
  ];
  return { id, text: parts.join('\n  ') };
}

export function digestLines({ sessions, files }: Digest, style: Style = {}): Line[] {
  const keyFiles = style.withProject ? '' : files.map(({ path }) => path).join(', ');
  return [
    ...(keyFiles ? [{ text: `Files changed most: ${keyFiles}` }] : []),
    ...sessions.map((session) => sessionLine(session, style)),
  ];
}
