import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type JsonlFile, jsonlSource, type Translator } from '@carryon/adapter-kit/node';
import type { TranscriptReader } from '@carryon/core';
import { claudeConfigDir } from '../config-dir.ts';
import { isOwnLine, type Parsed, parseLine } from './records.ts';
import { Repeats } from './repeats.ts';
import { isWarmUpAnswer, newThread, type Thread, translate } from './translate.ts';

type Entry = Exclude<Parsed, 'damaged'>;
type State = { thread: Thread };

/** Reads Claude Code's transcripts, from version 1.0 on. */
export function claudeReader(env: NodeJS.ProcessEnv = process.env): TranscriptReader {
  return jsonlSource({
    harness: 'claude',
    edition: 2,
    folders: () => [join(claudeConfigDir(env), 'projects')],
    companions,
    groupOf: (path) => path.replace(/[\\/]subagents[\\/].*|\.jsonl$/, ''),
    owns: isOwnLine,
    parse(line) {
      const parsed = parseLine(line);
      return parsed === 'damaged' ? undefined : parsed;
    },
    translator,
  });
}

async function companions(path: string): Promise<string[]> {
  const folder = join(path.replace(/\.jsonl$/, ''), 'subagents');
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name));
}

function translator({ path, modifiedAt, resumed, earlierLines }: JsonlFile<State>): Translator<Entry, State> {
  let thread = { ...newThread(basename(path, '.jsonl'), modifiedAt), ...resumed?.thread };
  const repeats = new Repeats(resumed && earlierLines);
  /** Early versions began a resumed session's file with the records of the session before it. */
  const otherSession = (record: Entry) =>
    typeof record !== 'string' && record.sessionId !== thread.session.id && record.sessionId;
  return {
    session: () => thread.session,
    state: () => ({ thread }),
    changesSession: (record) => Boolean(otherSession(record)),
    async translate(record, line) {
      if (typeof record === 'string') return { isUnknown: record === 'unknown' };
      if (await repeats.has(record, thread)) return {};
      const sessionId = otherSession(record);
      if (sessionId) thread = newThread(sessionId, thread.at);
      const events = translate(record, line, thread);
      return isWarmUpAnswer(record, events) ? { withdrawn: events.map(({ id }) => id) } : { events };
    },
  };
}
