import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSqliteStore } from '@carryon/backend-sqlite';
import { NONE_SKIPPED } from '@carryon/core';
import { onTestFinished } from 'vitest';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { Archive, search } from '../src/index.ts';

export const at = '2026-01-01T00:00:00.000Z';
export const place = { project: 'shop', worktree: '/shop' };
export const prompt = (id, text = `Please see to item ${id} on the list`) => ({ id, at, kind: 'prompt', text });

/** A reader over a list of events, one to a chunk. */
export function readerOf(events, session = {}) {
  return {
    harness: 'test',
    async *read(_, cursor) {
      for (let next = cursor?.next ?? 0; next < events.length; next++) {
        const chunk = { events: [events[next]], skipped: NONE_SKIPPED, bytesRead: next };
        yield { ...chunk, session: { id: 's', ...session }, cursor: { next: next + 1, last: events[next].text } };
      }
    },
  };
}

/** An archive in which a session's project is the name of its folder. */
export async function openArchive(mask = (value) => value, { folder = scratchFolder(), ...options } = {}) {
  const store = await openSqliteStore(join(folder, 'store.db'));
  onTestFinished(() => store.close());
  const placeOf = async (cwd = '/shop') => ({ project: cwd.slice(1), worktree: cwd });
  return new Archive({ store, maskFor: () => mask, placeOf, ...options });
}

/** The bytes of the database and its log. */
export function filesIn(folder) {
  return readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join('');
}

export const reply = (id, text) => ({ id, at, kind: 'reply', text });

function use(id, tool, input, action, text, outcome) {
  return [
    { id, at, kind: 'call', tool, input, action },
    { id: `${id}-result`, at, kind: 'result', call: id, tool, outcome, text },
  ];
}

/** A call and its result. */
export const command = (id, command, output = '', outcome = 'ok') =>
  use(id, 'Bash', { command }, { type: 'command', command }, output, outcome);
export const edit = (id, path, text = '', outcome = 'ok') =>
  use(id, 'Edit', { path, text }, { type: 'edit', paths: [path] }, 'ok', outcome);

export function addSession(archive, id, events, facts = {}) {
  return archive.add({ id, harness: 'test', ...place, ...facts }, events);
}

/** An archive with each text as the prompt `0`, `1`, … of a session `s0`, `s1`, …. */
export async function archiveOf(...texts) {
  const archive = await openArchive();
  for (const [index, text] of texts.entries()) await addSession(archive, `s${index}`, [prompt(String(index), text)]);
  return archive;
}

export async function idsFor(archive, query, options) {
  return (await search(archive, query, options)).hits.map(({ id }) => id);
}
