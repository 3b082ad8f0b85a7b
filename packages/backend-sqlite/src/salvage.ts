import { addressOf, keysOf, POSITIONS } from '@carryon/backend-sql';
import Database from 'better-sqlite3';
import { DamagedDatabase, removeDatabase } from './damaged-database.ts';
import { codeOf, explain } from './errors.ts';
import { openSqliteStore } from './open.ts';
import { eventsIn, isSound, type Row } from './rows.ts';

const RECORDS = ['sessions', 'sources', 'handoffs', 'receipts', 'recalls', 'runs', 'worktrees', 'tombstones'];
const MOST_ROWS = 2 ** 32;
const MOST_SESSIONS = 2 ** 22;

export interface Salvage {
  /** The sessions that are known to have lost events, with how many each had, if that is known. */
  incomplete: { id: string; events?: number }[];
  /** The transcripts that the store had read. */
  transcripts: string[];
}

/**
 * Makes a store at `target` of all that can be read of the damaged one at `path`, which stays as it is. The result
 * has gaps and no term index: it is only for `Archive.absorb` to read.
 */
export async function salvageSqliteStore(path: string, target: string): Promise<Salvage> {
  removeDatabase(target);
  await (await openSqliteStore(target)).close();
  let damaged: DamagedDatabase | undefined;
  let database: Database.Database | undefined;
  try {
    damaged = new DamagedDatabase(path, `${target}.damaged`, target);
    database = new Database(target);
    return database.transaction(copyRows)(damaged, database);
  } catch (error) {
    throw explain(error, target);
  } finally {
    damaged?.close();
    database?.close();
  }
}

function copyRows(damaged: DamagedDatabase, database: Database.Database): Salvage {
  const insert = inserter(database);
  for (const table of RECORDS)
    for (const row of damaged.rows(table, 0, MOST_ROWS)) if (isSound(row)) insert(table, row);
  for (const { vector_model: model } of damaged.rows('state', 1, 1))
    if (typeof model === 'string') database.prepare('update state set vector_model = ?').run(model);
  // Tombstones are counted by their keys, which must have no gap.
  database.exec(`create temp table kept as select body from tombstones order by key;
    delete from tombstones; insert into tombstones (body) select body from kept`);

  const unlisted = listLostSessions(damaged, database, insert);
  let ids: Map<number, string> | undefined;
  const idOf = (key: number) => {
    ids ??= damaged.indexed('events', 'sqlite_autoindex_events_1', 'id');
    return ids.get(key);
  };

  const incomplete: Salvage['incomplete'] = [];
  const sessions = database.prepare<[number], { key: number; id: string; events: number }>(
    'select key, id, events from sessions where key between 1 and ?',
  );
  for (const { key, id, events } of sessions.all(MOST_SESSIONS - 1)) {
    const kept = copyEvents(damaged, key, idOf, insert);
    if (unlisted.has(key)) incomplete.push({ id });
    else if (kept < events) incomplete.push({ id, events });
  }
  const transcripts = database.prepare<[], string>(
    "select path from sources union select body ->> 'transcript' from runs where body ->> 'transcript' > ''",
  );
  return { incomplete, transcripts: transcripts.pluck().all() };
}

type Insert = (table: string, row: Row) => boolean;

/** A row that is there already, or that its table's types refuse, is passed over. */
function inserter(database: Database.Database): Insert {
  const statements = new Map<string, Database.Statement>();
  return (table, row) => {
    const columns = Object.keys(row);
    const text = `insert into ${table} (${columns.map((name) => `"${name}"`)}) values (${columns.map(() => '?')})`;
    try {
      const statement = statements.get(text) ?? database.prepare(text);
      statements.set(text, statement);
      statement.run(Object.values(row));
      return true;
    } catch (error) {
      if (!/^SQLITE_(?:CONSTRAINT|MISMATCH|ERROR)/.test(codeOf(error))) throw error;
      return false;
    }
  };
}

/** One page lists a score of sessions. Its loss need not cost their events, as the indexes still say whose they are. */
function listLostSessions(damaged: DamagedDatabase, database: Database.Database, insert: Insert): Set<number> {
  const projects = damaged.indexed('sessions', 'sessions_by_project', 'project');
  const worktrees = damaged.indexed('sessions', 'sessions_by_worktree', 'worktree');
  const harnessOf = database.prepare("select body ->> 'harness' from runs where session_id = ?").pluck();
  const counts = { headless: 0, started_at: 0, updated_at: 0, events: 0, prompts: 0, length: 0 };
  const lost = new Set<number>();
  for (const [key, id] of damaged.indexed('sessions', 'sqlite_autoindex_sessions_1', 'id')) {
    const place = { project: projects.get(key) ?? null, worktree: worktrees.get(key) ?? '' };
    if (insert('sessions', { key, id, harness: harnessOf.get(id) ?? 'unknown', ...place, ...counts })) lost.add(key);
  }
  return lost;
}

/** Copies the events of one session that have both their text and their id, and returns how many those are. */
function copyEvents(
  damaged: DamagedDatabase,
  session: number,
  idOf: (key: number) => string | undefined,
  insert: Insert,
): number {
  const range = keysOf(session);
  const ids = new Map([...damaged.rows('events', ...range)].map(({ key, id }) => [key, id]));
  let kept = 0;
  for (const block of damaged.rows('blocks', ...range)) {
    const events = eventsIn(block);
    const first = Number(block.key);
    if (events.length === 0 || addressOf(first).position + events.length > POSITIONS || !insert('blocks', block))
      continue;
    for (const [index, { kind, at }] of events.entries()) {
      const key = first + index;
      if (insert('events', { key, id: ids.get(key) ?? idOf(key) ?? null, kind, at: Date.parse(at), length: 0 })) kept++;
    }
  }
  return kept;
}
