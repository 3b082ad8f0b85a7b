import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { oneLine } from '@carryon/core';
import {
  type ImportedEntry,
  type ImportedSession,
  type ImportItem,
  joinSections,
} from '@carryon/memory/internal/knowledge';
import { attempt, readText, skipped } from './files.ts';
import type { Importer } from './importer.ts';
import { bullets, idFrom, jsonIn, listIn, summary, textIn, timeOf } from './records.ts';
import { type Row, readTables } from './sqlite.ts';

const FILE = 'claude-mem.db';
const OBSERVER = 'observer-sessions';

/** It makes an observation of nearly every tool call. These are worth an entry, and the rest become history. */
const LASTING = ['decision', 'bugfix'];
/** History can be shared with a team wholesale, so these become personal entries. */
const PRIVATE = /^(?:sensitive|security_)/;

export const claudeMem: Importer = {
  name: 'claude-mem',
  signs: [FILE],

  roots({ home, env }) {
    const settings = join(home, '.claude-mem', 'settings.json');
    const saved = Object(existsSync(settings) && jsonIn(readText(settings)));
    const moved = textIn(env.CLAUDE_MEM_DATA_DIR ?? saved.CLAUDE_MEM_DATA_DIR ?? saved.env?.CLAUDE_MEM_DATA_DIR);
    return [moved?.replace(/^~/, () => home) ?? join(home, '.claude-mem')];
  },

  read: (root) => attempt(FILE, () => readDatabase(join(root, FILE))),
};

// Older databases have the second name.
const userSession = (row: Row) => textIn(row.content_session_id ?? row.claude_session_id);
const observerSession = (row: Row) => textIn(row.memory_session_id ?? row.sdk_session_id);

const projectOf = (row: Row) => textIn(row.merged_into_project) ?? textIn(row.project);
const createdAt = (row: Row) =>
  timeOf(row.created_at_epoch ?? row.created_at ?? row.started_at_epoch ?? row.started_at) ?? new Date(0).toISOString();

function* readDatabase(path: string): Iterable<ImportItem> {
  const tables = readTables(path, 'sdk_sessions', 'user_prompts', 'observations', 'session_summaries');
  const owners = new Map(tables.sdk_sessions.map((row) => [observerSession(row), userSession(row)]));
  owners.delete(undefined);
  const sessions = new Map<string, ImportedSession & { origin: { name: string } }>();
  const sessionOf = (row: Row) => {
    const id =
      userSession(row) ??
      owners.get(observerSession(row)) ??
      `claude-mem-${observerSession(row) ?? idFrom(row.project)}`;
    const origin = { name: projectOf(row) ?? 'unknown' };
    const session = sessions.get(id) ?? {
      type: 'session',
      source: `session ${id}`,
      origin,
      id,
      turns: [],
      summaries: [],
    };
    if (textIn(row.merged_into_project)) session.origin = origin;
    sessions.set(id, session);
    return session;
  };
  const addPrompt = (row: Row, number: unknown, text: string | undefined) => {
    const { id, turns } = sessionOf(row);
    if (text) turns.push({ kind: 'prompt', id: idFrom(id, 'prompt', number), at: createdAt(row), text });
  };

  tables.sdk_sessions.forEach(sessionOf);
  for (const row of tables.user_prompts) addPrompt(row, row.prompt_number ?? row.id, textIn(row.prompt_text));
  for (const row of tables.sdk_sessions)
    if (sessionOf(row).turns.length === 0) addPrompt(row, 1, textIn(row.user_prompt));
  for (const row of tables.observations) {
    const { id, summaries } = sessionOf(row);
    const isEntry = LASTING.includes(String(row.type)) || PRIVATE.test(String(row.type));
    if (isEntry && projectOf(row) !== OBSERVER) yield entryFrom(row, id);
    else summaries.push(summary(id, createdAt(row), `# ${row.type}: ${titleOf(row)}\n\n${bodyOf(row)}`));
  }
  for (const row of tables.session_summaries) {
    const session = sessionOf(row);
    session.summaries.push(summary(session.id, createdAt(row), summaryText(row)));
    session.notes = { next: textIn(row.next_steps) };
  }
  for (const session of sessions.values())
    yield session.origin.name === OBSERVER ? skipped(session.source, "It is claude-mem's own observer's.") : session;
}

const titleOf = (row: Row) => oneLine(textIn(row.title) ?? textIn(row.subtitle) ?? `Observation ${row.id}`, 2000);

function bodyOf(row: Row): string {
  const sections = joinSections({
    Facts: bullets(listIn(row.facts)),
    'Files read': bullets(listIn(row.files_read)),
    'Files modified': bullets(listIn(row.files_modified)),
  });
  return [...new Set([row.subtitle, row.narrative, row.text, sections].map(textIn))].filter(Boolean).join('\n\n');
}

function entryFrom(row: Row, session: string): ImportedEntry {
  const { type, agent_type, agent_id, metadata } = row;
  return {
    type: 'entry',
    isPrivate: PRIVATE.test(String(type)),
    source: `observation ${row.id} of ${createdAt(row)}`,
    origin: { name: projectOf(row) ?? 'unknown' },
    entry: {
      kind: 'note',
      title: titleOf(row),
      created: createdAt(row).slice(0, 10),
      tags: [String(type), ...listIn(row.concepts)],
      session,
      ref: listIn(row.files_modified).filter((path) => !isAbsolute(path)),
      model: textIn(row.generated_by_model) ?? 'unknown',
      body: bodyOf(row),
      more: { agent_type: textIn(agent_type), agent_id: textIn(agent_id), metadata: textIn(metadata) },
    },
  };
}

const summaryText = (row: Row) =>
  joinSections({
    Request: textIn(row.request),
    Investigated: textIn(row.investigated),
    Learned: textIn(row.learned),
    Completed: textIn(row.completed),
    'Next steps': textIn(row.next_steps),
    'Files read': bullets(listIn(row.files_read)),
    'Files edited': bullets(listIn(row.files_edited)),
    Notes: textIn(row.notes),
  });
