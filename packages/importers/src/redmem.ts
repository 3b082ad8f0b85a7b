import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Event, TaskChange } from '@carryon/core';
import { type ImportedSession, type ImportItem, joinSections, type Origin } from '@carryon/memory/internal/knowledge';
import { attempt, changedAt, filesIn, readText, skipped } from './files.ts';
import type { Importer, Surroundings } from './importer.ts';
import { points, section } from './pages.ts';
import { bullets, idFrom, listIn, raw, textIn, timeOf } from './records.ts';
import { eventsOf } from './redmem-turns.ts';
import { type Row, readTables } from './sqlite.ts';

const TASK_STATES: Record<string, TaskChange['status']> = {
  task_created: 'pending',
  task_started: 'active',
  task_completed: 'done',
};

export const redmem: Importer = {
  name: 'redmem',
  roots: ({ home }) => [join(home, '.claude', 'vault', 'sessions')],

  *read(root, surroundings) {
    const files = filesIn(root).filter((file) => !/\.db-(?:wal|shm)$/.test(file));
    for (const source of files) {
      yield* attempt(source, () => {
        if (/^projects\/.*\.db$/.test(source)) return readProject(root, source);
        if (source.endsWith('.db')) return readSession(root, source);
        const id = /^(.*)_state\.md$/.exec(source)?.[1];
        if (!id) return skipped(source, "It repeats what a session's database holds.");
        return files.includes(`${id}.db`) ? [] : withState(root, emptySession(source, id));
      });
    }
    yield* leftBehind(surroundings);
  },
};

const originOf = (folder: unknown): Origin => (textIn(folder) ? { folder: String(folder) } : { name: 'unknown' });

function emptySession(source: string, id: string, folder?: unknown): ImportedSession {
  return { type: 'session', source, origin: originOf(folder), id, turns: [], summaries: [] };
}

function withState(root: string, session: ImportedSession): ImportedSession {
  const path = join(root, `${session.source.replace(/\.db$|_state\.md$/, '')}_state.md`);
  if (!existsSync(path)) return session;
  const text = readText(path);
  if (!/^## /m.test(text)) return session;
  const at = timeOf(/Last updated:.*?([\d-]{10}T[\d:]+Z)/.exec(text)?.[1]) ?? changedAt(path).toISOString();
  const listed = (heading: string) => {
    const found = points(section(text, heading));
    return found && [...new Set(found)];
  };
  const next = listed('Plan')?.find((step) => !step.startsWith('~~'));
  const notes = { next, decisions: listed('Key Decisions'), questions: listed('Blocked') };
  return { ...session, summaries: [...session.summaries, raw(session.id, at, text)], notes };
}

function readSession(root: string, source: string): ImportedSession {
  const path = join(root, source);
  const { sessions, turns, state_events } = readTables(path, 'sessions', 'turns', 'state_events');
  const id = textIn(sessions[0]?.session_id) ?? source.slice(0, -'.db'.length);
  // When it was archived, which is all that redmem kept.
  const at = (row: Row) => timeOf(row.created_at) ?? changedAt(path).toISOString();
  turns.sort((a, b) => Number(a.line_number) - Number(b.line_number));
  const events = eventsOf(id, turns, at);
  const changes = state_events.flatMap((row): Event[] => {
    const base = { id: idFrom(id, 'state', row.id), at: at(row) };
    const title = textIn(row.title);
    if (!title) return [];
    const status = TASK_STATES[String(row.event_type)];
    if (status) return [{ ...base, kind: 'tasks', changes: [{ key: title, title, status }] }];
    return [
      { ...base, kind: 'plan', status: 'proposed', text: [title, textIn(row.detail)].filter(Boolean).join('\n') },
    ];
  });
  return withState(root, { ...emptySession(source, id, sessions[0]?.project_dir), turns: [...events, ...changes] });
}

function readProject(root: string, source: string): ImportedSession[] {
  const path = join(root, source);
  const { session_summaries, entities } = readTables(path, 'session_summaries', 'entities');
  return session_summaries.map((row) => {
    const id = String(row.session_id);
    const own = entities.filter(({ session_id }) => session_id === id);
    const text = joinSections({
      Goal: textIn(row.goal),
      Plan: textIn(row.plan),
      Done: textIn(row.done),
      Blocked: textIn(row.blocked),
      Decisions: textIn(row.decisions),
      'Key files': bullets(listIn(row.key_files)),
      Entities: bullets(own.map((each) => [each.entity_type, each.name, each.context].filter(Boolean).join(': '))),
    });
    const summaries = [raw(id, timeOf(row.last_updated) ?? changedAt(path).toISOString(), text)];
    return { ...emptySession(`${source}, session ${id}`, id, row.project_dir), summaries };
  });
}

/** What is not history, and what the user should know of before they remove redmem. */
function* leftBehind({ home, env }: Surroundings): Iterable<ImportItem> {
  const mapping = join(home, '.claude', '.redact-mapping.json');
  if (existsSync(mapping)) yield skipped(mapping, 'It holds real secrets, and history does not need it.');
  const temporary = env.TMPDIR || tmpdir();
  for (const name of readdirSync(temporary).filter((each) => each.startsWith('.claude-backup-'))) {
    if (!holdsBackup(join(temporary, name))) continue;
    const reason = 'redmem may have left placeholders in a real file. Restore that from here before you remove redmem.';
    yield skipped(join(temporary, name), reason);
  }
}

function holdsBackup(folder: string): boolean {
  try {
    return readdirSync(folder).some((name) => name.endsWith('.bak'));
  } catch {
    // It is another user's.
    return false;
  }
}
