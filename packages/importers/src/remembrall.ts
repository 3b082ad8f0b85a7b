import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  type ImportedSession,
  type ImportItem,
  listOf,
  type Origin,
  sectionsOf,
  textOf,
} from '@carryon/memory/internal/knowledge';
import * as z from 'zod';
import { attempt, changedAt, filesIn, readText, skipped } from './files.ts';
import { labelled, readWritten } from './handoff.ts';
import type { Importer } from './importer.ts';
import { readPage, section } from './pages.ts';
import { idFrom, raw, timeOf } from './records.ts';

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
type Found = Omit<ImportedSession, 'origin'> & { project?: string; commit?: string; diff?: string };

export const remembrall: Importer = {
  name: 'remembrall',
  roots: ({ home, worktree }) => [...new Set([home, worktree])].map((folder) => join(folder, '.remembrall')),

  *read(root, { home, worktree }) {
    const isTeamCopy = dirname(root) === worktree && worktree !== home;
    const others = handoffsIn(join(isTeamCopy ? home : worktree, '.remembrall'), root);
    const hasCopy = (source: string) => others.has(HANDOFF.exec(source)?.[1] ?? '');
    const found: Found[] = [];
    for (const source of filesIn(root)) {
      yield* attempt(source, () => {
        if (isTeamCopy && hasCopy(source)) return skipped(source, "It is the team's copy of a handoff of yours.");
        const records = readRecords(root, source);
        found.push(...(records ?? []));
        return records ? [] : skipped(source, 'It holds settings, or is derived.');
      });
    }
    // A folder's name is only a hash, but any file for that project may spell its path out.
    const paths = new Map(found.flatMap(({ source, project }) => (project ? [[folderOf(source), project]] : [])));
    const copied = new Set(found.flatMap(({ source }) => (hasCopy(source) ? folderOf(source) : [])));
    const originOf = ({ source, project = paths.get(folderOf(source)) }: Found): Origin => {
      // The team's copies show where a checkout has been moved to.
      if (isTeamCopy || (copied.has(folderOf(source)) && !existsSync(project ?? ''))) return { folder: worktree };
      if (project) return { folder: project };
      const [, name = folderOf(source), digest] = PROJECT_FOLDER.exec(folderOf(source)) ?? [];
      return digest && hash('md5', worktree).startsWith(digest) ? { folder: worktree } : { name };
    };
    for (const record of bySession(found)) {
      const { project, commit, diff, handoff, ...session } = record;
      const patch = commit && diff ? { head: commit, text: diff } : undefined;
      yield {
        ...session,
        origin: originOf(record),
        // What came with the repository is somebody else's work: it is neither delivered unasked nor trusted as a patch.
        handoff: handoff && (isTeamCopy ? { ...handoff, isPending: false } : { ...handoff, patch }),
      } satisfies ImportItem;
    }
  },
};

/** The sessions that have a handoff in a store other than `own`, by the names of their files. */
function handoffsIn(root: string, own: string): Set<string> {
  return new Set(root === own ? [] : filesIn(root, 'handoffs').flatMap((file) => HANDOFF.exec(file)?.[1] ?? []));
}

/** One record for each session. Of two handoffs, the one that has not been consumed comes last, and counts. */
function bySession(records: Found[]): Iterable<Found> {
  const sessions = new Map<string, Found>();
  for (const record of records) {
    const before = sessions.get(record.id) ?? { ...record, turns: [], summaries: [] };
    sessions.set(record.id, {
      ...(record.handoff ? { ...before, ...record } : { ...record, ...before }),
      turns: [...before.turns, ...record.turns],
      summaries: [...before.summaries, ...record.summaries],
    });
  }
  return sessions.values();
}

const folderOf = (source: string) => basename(dirname(source));

/** A timestamp that stands in for an id is not unique among projects. */
function idsOf(name: string, source: string): Pick<Found, 'id' | 'formerId'> {
  if (!/^[\d_T:-]{1,35}$/.test(name)) return { id: name };
  const folder = folderOf(source);
  return { id: `${idFrom(name, folder)}-remembrall`, formerId: `remembrall-${name}-${idFrom(folder).slice(0, 6)}` };
}

function readRecords(root: string, source: string): Found[] | undefined {
  const path = join(root, source);
  const record = (name: string, text: string, at?: unknown): Found => {
    const { id, formerId } = idsOf(name, source);
    const summaries = [raw(id, timeOf(at) ?? changedAt(path).toISOString(), text)];
    return { type: 'session', source, id, formerId, turns: [], summaries };
  };
  const [handoff, patch, pensieve] = [HANDOFF, PATCH, PENSIEVE].map((pattern) => pattern.exec(source)?.[1]);
  if (handoff) return [readHandoff(path, source, handoff)];
  if (patch) {
    const searched = record(patch, `remembrall's patch of uncommitted changes:\n\n${readText(path)}`);
    // A patch needs its line endings as they are.
    return [{ ...searched, diff: readFileSync(path, 'utf8') }];
  }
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
  const { id, formerId } = idsOf(textOf(fields.session_id) ?? labelled(body, 'Session ID') ?? name, source);
  const at = timeOf(textOf(fields.created) ?? labelled(body, 'Created')) ?? changedAt(path).toISOString();
  const isAutomatic = fields.type === 'auto-generated';
  const telling = sectionsOf(body).filter((each) => AUTOMATIC.test(each.title) && unfenced(each.text));
  const whole = isAutomatic ? telling.map((each) => `## ${each.title}\n\n${each.text}`).join('\n\n') : text;
  const [tasks, files] = [fields.tasks, fields.files].map((list) => listOf(list, /\n/));
  // An automatic one also lists the files that were only read.
  const edited = isAutomatic ? [] : files;
  const { turns, summaries, notes } = readWritten({
    tool: 'remembrall',
    id,
    at,
    body,
    whole,
    isAutomatic,
    tasks,
    edited,
  });
  const taskState = unfenced(section(body, 'Task State'));
  const next = notes?.next ?? (taskState && `Go on with the tasks, which stood so:\n${taskState}`);
  return {
    type: 'session',
    source,
    id,
    formerId,
    project: textOf(fields.project) ?? labelled(body, 'Project')?.replaceAll('`', ''),
    branch: textOf(fields.branch),
    commit: /^[\da-f]{4,64}$/.exec(String(fields.commit))?.[0],
    turns,
    summaries: isAutomatic ? [raw(id, at, JSON.stringify(fields)), ...summaries] : summaries,
    notes: isAutomatic && telling.length === 0 ? undefined : { ...notes, next },
    handoff: { at, isPending: !/\.consumed\.|\.claimed-/.test(basename(source)) },
  };
}

const unfenced = (text = '') => text.replace(/^```.*/gm, '').trim() || undefined;
