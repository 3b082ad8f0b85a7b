import { hash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import type { Event, Notes } from '@carryon/core';
import {
  type ImportedSession,
  type ImportItem,
  type Origin,
  sectionsOf,
  textOf,
} from '@carryon/memory/internal/knowledge';
import * as z from 'zod';
import { attempt, changedAt, filesIn, readText, skipped } from './files.ts';
import type { Importer } from './importer.ts';
import { points, readPage, section } from './pages.ts';
import { idFrom, summary, timeOf } from './records.ts';

const HANDOFF = /^handoffs\/(?:.*\/)?handoff-(.+?)(?:\.consumed)*\.md(?:\.consumed\.md)*(?:\.claimed-\d+)?$/;
const PATCH = /^patches\/.*\/patch-(.+)\.diff$/;
const PENSIEVE = /^pensieve\/.*\/session-(.+)\.json$/;
const LINEAGE = /^lineage\/.*\/index\.json$/;
/** A name, and the MD5 of the project's path or its start. Older versions leave the name out. */
const PROJECT_FOLDER = /^(?:(.*)-)?([\da-f]{8}|[\da-f]{32})$/;

/** The sections of an automatic handoff that are not boilerplate. */
const AUTOMATIC = /^(?:session goal|files touched|errors encountered|git operations|task state|session intelligence)/i;

const Lineage = z.object({ sessions: z.array(z.looseObject({ session_id: z.string(), goal: z.string().nullish() })) });

/** A record of one session, before it is known whose it is. */
type Found = Omit<ImportedSession, 'origin'> & { project?: string };

export const remembrall: Importer = {
  name: 'remembrall',
  roots: ({ home, worktree }) => [...new Set([home, worktree])].map((folder) => join(folder, '.remembrall')),

  *read(root, { home, worktree }) {
    const found: Found[] = [];
    for (const source of filesIn(root)) {
      yield* attempt(source, () => {
        const records = readRecords(root, source);
        found.push(...(records ?? []));
        return records ? [] : skipped(source, 'It holds settings, or is derived.');
      });
    }
    // A folder's name is only a hash, but any file for that project may spell its path out.
    const paths = new Map(found.flatMap(({ source, project }) => (project ? [[folderOf(source), project]] : [])));
    const isTeamCopy = dirname(root) === worktree && worktree !== home;
    const originOf = ({ source, project = paths.get(folderOf(source)) }: Found): Origin => {
      if (isTeamCopy) return { folder: worktree };
      if (project) return { folder: project };
      const [, name = folderOf(source), digest] = PROJECT_FOLDER.exec(folderOf(source)) ?? [];
      return digest && hash('md5', worktree).startsWith(digest) ? { folder: worktree } : { name };
    };
    for (const record of found) {
      const { project, ...session } = record;
      yield { ...session, origin: originOf(record) } satisfies ImportItem;
    }
  },
};

const folderOf = (source: string) => basename(dirname(source));

/** A timestamp that stands in for an id is not unique among projects. */
const sessionId = (id: string, source: string) =>
  /^[\d_T:-]+$/.test(id) ? `remembrall-${id}-${idFrom(folderOf(source)).slice(0, 6)}` : id;

function readRecords(root: string, source: string): Found[] | undefined {
  const path = join(root, source);
  const record = (name: string, text: string, at?: unknown): Found => {
    const id = sessionId(name, source);
    const summaries = [summary(id, timeOf(at) ?? changedAt(path).toISOString(), text)];
    return { type: 'session', source, id, turns: [], summaries };
  };
  const [handoff, patch, pensieve] = [HANDOFF, PATCH, PENSIEVE].map((pattern) => pattern.exec(source)?.[1]);
  if (handoff) return [readHandoff(path, source, handoff)];
  // As text to read, since its hunks can repeat. It is never applied.
  if (patch) return [record(patch, `remembrall's patch of uncommitted changes:\n\n${readText(path)}`)];
  if (pensieve) {
    const data = z.record(z.string(), z.unknown()).parse(JSON.parse(readText(path)));
    const text = `remembrall's record of files, commands and errors:\n\n${JSON.stringify(data, null, 1)}`;
    return [{ ...record(pensieve, text, data.distilled_at), project: textOf(data.project) }];
  }
  if (!LINEAGE.test(source)) return undefined;
  return Lineage.parse(JSON.parse(readText(path))).sessions.flatMap(({ session_id, goal, timestamp }) =>
    goal ? record(session_id, `Goal, from remembrall's lineage: ${goal}`, timestamp) : [],
  );
}

function readHandoff(path: string, source: string, name: string): Found {
  const { fields, body, text } = readPage(path);
  const label = (title: string) => textOf(new RegExp(`\\*\\*${title}:?\\*\\*:?(.*)`, 'i').exec(body)?.[1]);
  const id = sessionId(textOf(fields.session_id) ?? label('Session ID') ?? name, source);
  const at = timeOf(textOf(fields.created) ?? label('Created')) ?? changedAt(path).toISOString();

  const goal = section(body, 'Session Goal');
  const turns: Event[] = goal ? [{ kind: 'prompt', id: idFrom(id, 'goal'), at, text: goal }] : [];
  const telling = sectionsOf(body).filter((each) => AUTOMATIC.test(each.title) && each.text);
  const kept =
    fields.type === 'auto-generated'
      ? [JSON.stringify(fields), ...telling.map((each) => `## ${each.title}\n\n${each.text}`)].join('\n\n')
      : text;
  const notes: Notes = {
    next: section(body, 'Next Step') ?? points(section(body, 'Remaining'))?.[0],
    decisions: points(section(body, 'Key Decisions')),
    failed: points(section(body, 'Failed Approaches')),
    avoid: points(section(body, 'Do NOT')),
    questions: points(section(body, 'Open Questions')),
    resumeWith: label('Active Skill'),
  };
  const project = textOf(fields.project) ?? label('Project')?.replaceAll('`', '');
  const branch = textOf(fields.branch);
  return { type: 'session', source, id, project, branch, turns, summaries: [summary(id, at, kept)], notes };
}
