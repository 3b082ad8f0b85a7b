// @ts-check
/** @import { Env, Event } from '@carryon/core' */
import { databaseSource, stableId } from '@carryon/adapter-kit/node';
import Database from 'better-sqlite3';
import { quillFolder } from './facts.js';

/**
 * A command's row gains its `output` once that has ended. Undoing a turn deletes its rows.
 * @typedef {{ id: number, session: string, at: number, kind: string, text: string, output: string | null }} Part
 */

/**
 * Undefined for a kind that is unknown.
 * @param {Part} part
 * @returns {Event[] | undefined}
 */
function eventsOf({ kind, text, output, ...part }) {
  const id = stableId('quill', part.session, String(part.id));
  const at = new Date(part.at).toISOString();
  if (kind === 'prompt' || kind === 'reply') return [{ id, at, kind, text }];
  if (kind !== 'command') return undefined;
  /** @type {Event} */
  const call = { id, at, kind: 'call', tool: 'shell', action: { type: 'command', command: text } };
  if (output === null) return [call];
  return [call, { id: stableId(id, 'result'), at, kind: 'result', call: id, outcome: 'ok', text: output }];
}

/** @param {Env} env */
export function quillReader(env) {
  return databaseSource({
    harness: 'quill',
    suffixes: ['quill.db'],
    folders: () => [quillFolder(env)],
    recognises: async (path) => path.endsWith('quill.db'),
    open(path) {
      const db = new Database(path, { readonly: true });
      /** @type {Database.Statement<[number], { id: string, changedAt: number }>} */
      const changed = db.prepare('select id, updated as changedAt from sessions where updated >= ?');
      /** @type {Database.Statement<[string], { cwd: string }>} */
      const session = db.prepare('select cwd from sessions where id = ?');
      /** @type {Database.Statement<[string], Part>} */
      const parts = db.prepare('select * from parts where session = ? order by id');
      return {
        changedSince: (time) => changed.all(time),
        read(id) {
          const all = parts.all(id).map(eventsOf);
          const known = all.filter((events) => events !== undefined);
          const skipped = { damaged: 0, unknown: all.length - known.length };
          return { session: { id, cwd: session.get(id)?.cwd }, events: known.flat(), skipped };
        },
        close: () => db.close(),
      };
    },
  });
}
