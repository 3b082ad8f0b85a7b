/** Up to version 0.36, a session was one JSON document that was saved whole. */
import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { member } from '@carryon/adapter-kit';
import { databaseSource, linesIn, type SessionDatabase } from '@carryon/adapter-kit/node';
import type { Event, TranscriptReader } from '@carryon/core';
import { parse } from 'jsonc-parser';
import { listOf } from '../tools.ts';
import { folderOf } from './files.ts';
import { Header, Message, parseRecord } from './records.ts';
import { newState, Replay } from './replay.ts';

const NOTHING: SessionDatabase = {
  changedSince: () => [],
  read: (id) => ({ session: { id }, events: [] }),
  close() {},
};

export function documentReader(folders: () => string[]): TranscriptReader {
  return databaseSource({ harness: 'gemini', folders, suffixes: [], recognises, open });
}

async function recognises(path: string): Promise<boolean> {
  let start = '';
  for await (const line of linesIn(path)) {
    start += line.slice(0, 500);
    if (start.length >= 500) break;
  }
  return /^\{\s*"sessionId"\s*:.*"projectHash"\s*:/.test(start);
}

async function open(path: string): Promise<SessionDatabase> {
  // Resuming it has copied it to a log, where it goes on.
  if (existsSync(`${path}l`)) return NOTHING;
  const [{ mtime }, bytes] = await Promise.all([stat(path), readFile(path)]);
  const text = new TextDecoder().decode(bytes);
  const whole = parseRecord(text);
  // This parser gives all that it can of a document that is damaged or cut short.
  const document: unknown = whole ?? parse(text);
  const header = Header.safeParse(document).data;
  if (!header) return NOTHING;

  const records = listOf(member(document, 'messages'));
  const state = newState(path, header, mtime.toISOString());
  state.session.cwd = await folderOf(path, header, linesOf(records));
  const events: Event[] = [];
  const skipped = { damaged: whole ? 0 : 1, unknown: 0 };
  let index = 0;
  const replay = new Replay(state, () => records.slice(0, index).map((record) => Message.safeParse(record).data));
  for (; index < records.length; index++) {
    const translation = await replay.translate(records[index]);
    events.push(...(translation.events ?? []));
    if (translation.isUnknown) skipped.unknown++;
  }
  return {
    ...NOTHING,
    changedSince: () => [{ id: state.session.id, changedAt: mtime.getTime() }],
    read: () => ({ session: state.session, events, skipped }),
  };
}

function* linesOf(records: unknown[]): Generator<string> {
  for (const record of records) yield JSON.stringify(record);
}
