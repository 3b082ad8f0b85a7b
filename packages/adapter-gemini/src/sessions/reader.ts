import { basename } from 'node:path';
import { jsonlSource, linesIn } from '@carryon/adapter-kit/node';
import type { Env, TranscriptReader } from '@carryon/core';
import { chatFolders } from '../home.ts';
import { documentReader } from './document.ts';
import { companions, folderOf, groupOf, headerOf, pick } from './files.ts';
import { Header, messageIn, parseRecord } from './records.ts';
import { newState, Replay, type State, sessionOf } from './replay.ts';

/** Reads Gemini CLI's logs, and the JSON documents that it wrote before. A session in both forms gives the same ids. */
export function geminiReader(env: Env): TranscriptReader {
  const folders = () => chatFolders(env);
  const [logs, documents] = [logReader(folders), documentReader(folders)];
  const readerOf = (path: string) => (path.endsWith('.json') ? documents : logs);
  return {
    harness: 'gemini',
    folders,
    pick,
    companions,
    groupOf,
    recognises: (path) => readerOf(path).recognises(path),
    read: (path, cursor) => readerOf(path).read(path, cursor),
  };
}

function logReader(folders: () => string[]): TranscriptReader {
  return jsonlSource<object, { replay: State }>({
    harness: 'gemini',
    folders,
    // If the first line is damaged, a response shows whose log it is.
    owns: (line) => Header.safeParse(parseRecord(line)).success || messageIn(line)?.type === 'gemini',
    parse: parseRecord,
    async translator({ path, modifiedAt, resumed, earlierLines }) {
      const header = (await headerOf(path)) ?? { sessionId: basename(path, '.jsonl'), projectHash: '' };
      const state =
        resumed?.replay.session.id === sessionOf(path, header) ? resumed.replay : newState(path, header, modifiedAt);
      state.session.cwd ??= await folderOf(path, header, linesIn(path));
      const replay = new Replay(state, async function* () {
        for await (const line of earlierLines()) yield messageIn(line);
      });
      return {
        session: () => state.session,
        state: () => ({ replay: state }),
        translate: (record) => replay.translate(record),
      };
    },
  });
}
