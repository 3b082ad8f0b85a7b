import { existsSync, readdirSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { databaseSource } from '@carryon/adapter-kit/node';
import type { Env, TranscriptReader } from '@carryon/core';
import { databaseFile, dataFolder } from '../../conventions.ts';
import { isDatabase, openDatabase } from './database.ts';
import { isSessionFile, openFiles } from './files.ts';

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

/** A session that is both in the database and in the older files has the same ids in each, and so is stored once. */
export function opencodeReader(env: Env): TranscriptReader {
  const data = dataFolder(env);
  return databaseSource({
    harness: 'opencode',
    suffixes: ['opencode.db'],
    pick: (paths) => paths.filter(isSessionFile),
    // Not the whole folder, which also holds credentials and a git repository for each project.
    folders: () => [
      ...new Set([
        normalize(databaseFile(env)),
        // Each release channel has its own.
        ...namesIn(data).flatMap((name) => (/^opencode(?:-.*)?\.db$/.test(name) ? join(data, name) : [])),
        join(data, 'storage', 'session'),
        ...namesIn(join(data, 'project')).map((name) => join(data, 'project', name, 'storage', 'session', 'info')),
      ]),
    ],
    recognises: async (path) => (/\.jsonl?$/.test(path) ? isSessionFile(path) : isDatabase(path)),
    open: (path) => (isSessionFile(path) ? openFiles(path) : openDatabase(path)),
  });
}
