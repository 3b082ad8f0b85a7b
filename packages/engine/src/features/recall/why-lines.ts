import type { Deed, Origin } from '@carryon/memory';
import type { Line } from '../../archive/quoting.ts';
import { day } from './hit-lines.ts';
import type { Why } from './why.ts';

const RANGES_NAMED = 8;

const DOUBTS = {
  changed: 'Not certain: it wrote a line that holds this text, and the rest of that line has changed since.',
  moved: 'It only moved this text. Who first wrote it is not on record.',
};

const lineCount = (count: number) => `${count} line${count === 1 ? '' : 's'}`;

/** As in `3-5, 9`. */
function ranges(lines: number[]): string {
  const found: [number, number][] = [];
  for (const line of lines.toSorted((a, b) => a - b)) {
    const last = found.at(-1);
    if (last && line === last[1] + 1) last[1] = line;
    else found.push([line, line]);
  }
  const named = found.slice(0, RANGES_NAMED).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return named.join(', ') + (found.length > named.length ? ', …' : '');
}

function deedLine({ id, at, sessionId, request, reason }: Deed, what: string, remarks: string[] = []): Line {
  const parts = [
    `- ${day(at)}, session ${sessionId}: ${what}`,
    ...remarks,
    request && `Request ${request.id}: ${request.text}`,
    reason && `The agent said ${reason.id}: ${reason.text}`,
  ];
  return { id, text: parts.filter(Boolean).join('\n  ') };
}

/** The edits of one request are one answer, told by that which wrote the most. */
function requestLine(origins: Origin[], { line, file: asked }: Why): Line[] {
  const [first] = origins;
  if (!first) return [];
  const files = [...new Set(origins.map(({ file }) => file))].map((file) => {
    const lines = ranges(origins.flatMap((origin) => (origin.file === file ? origin.lines : [])));
    return asked ? `lines ${lines}` : `${file}:${lines}`;
  });
  const more = origins.length > 1 ? ` and ${origins.length - 1} more` : '';
  const what = `wrote ${line ? 'it' : files.join('; ')} (${first.tool} ${first.id}${more})`;
  const remarks = [first.elsewhere && `It was written in ${first.elsewhere}.`, first.doubt && DOUBTS[first.doubt]];
  return [
    deedLine(
      first,
      what,
      remarks.flatMap((remark) => remark || []),
    ),
  ];
}

/** The answer to `why`, with at most `limit` requests. */
export function whyLines(found: Why, limit = 10): Line[] {
  const { file, line, seenAt, commit, committer, origins, unknown, untraced } = found;
  const keyOf = ({ sessionId, request, doubt }: Origin) => `${sessionId} ${request?.id} ${doubt}`;
  const size = (group: Origin[]) => group.reduce((sum, { lines }) => sum + lines.length, 0);
  const requests = [...new Set(origins.map(keyOf))]
    .map((key) => origins.filter((origin) => keyOf(origin) === key))
    .sort((a, b) => size(b) - size(a));
  const committed = commit && `${commit.id.slice(0, 10)} (${commit.author}, ${day(commit.at)}): ${commit.subject}`;
  const said = (...texts: (string | false | undefined)[]) => texts.flatMap((text) => (text ? { text } : []));
  return [
    ...said(
      line ? `${file}:${line.number}${line.text ? `: ${line.text}` : ''}` : (file ?? `Commit ${committed}`),
      seenAt && `The file is not here, so this is the line as a session saw it on ${day(seenAt)}.`,
    ),
    ...requests.slice(0, limit).flatMap((group) => requestLine(group, found)),
    ...(committer
      ? [deedLine({ ...committer, reason: undefined }, `made the commit (${committer.tool} ${committer.id})`)]
      : []),
    ...said(
      requests.length > limit &&
        `${requests.length - limit} more requests wrote ${lineCount(size(requests.slice(limit).flat()))}.`,
      origins.length === 0 && cannotTell(found),
      origins.length > 0 && unknown > 0 && `No edit on record wrote the other ${lineCount(unknown)}.`,
      untraced > 0 && `${lineCount(untraced)} were too many to look into.`,
      line && committed && `git blames commit ${committed}`,
    ),
  ];
}

function cannotTell({ line, unknown }: Why): string {
  if (unknown === 0)
    return `carryon cannot tell: ${line ? 'this line has nothing on it' : 'there are no lines'} to go by.`;
  return `carryon cannot tell: no edit on record wrote ${line ? 'this line' : 'these lines'}. A person, a program or a session that is not in the archive may have.`;
}
