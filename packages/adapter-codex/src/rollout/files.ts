/** Finds a thread's rollouts. Each is named `rollout-TIME-THREAD.jsonl`, or after a rewind `rollout-TIME-THREAD_ID.jsonl`. */
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { Transform } from 'node:stream';
import { linesIn } from '@carryon/adapter-kit/node';
import { Decompress } from 'fzstd';
import { parseRecord, type Thread, threadIn } from './records.ts';

const NAME = /^rollout-.*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_([\da-f-]+))?\.jsonl(?:\.zst)?$/;

export const threadIdIn = (path: string) => NAME.exec(basename(path))?.[1];
export const foldersIn = (home: string) => ['sessions', 'archived_sessions'].map((name) => join(home, name));

export function unzstd(): Transform {
  const pushing = (data: Uint8Array, isLast: boolean, done: (error?: Error) => void) => {
    try {
      decoder.push(data, isLast);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
  const stream = new Transform({
    transform: (data, _, done) => pushing(data, false, done),
    flush: (done) => pushing(new Uint8Array(), true, done),
  });
  const decoder = new Decompress((data) => data.length > 0 && stream.push(Buffer.from(data)));
  return stream;
}

export const linesOf = (path: string) => linesIn(path, path.endsWith('.zst') ? unzstd : undefined);

/** A rollout's first line never changes, and every turn's end asks for many. */
const threads = new Map<string, Thread>();

export async function threadOf(path: string): Promise<Thread | undefined> {
  if (threads.has(path)) return threads.get(path);
  const lines = linesOf(path);
  const first = await lines.next().catch(() => undefined);
  await lines.return(undefined);
  const thread = threadIn(parseRecord(first?.value ?? ''));
  if (thread) threads.set(path, thread);
  return thread;
}

/** Those in the same Codex home, or in the same folder if it is in none. The oldest comes first. */
async function rolloutsBeside(path: string): Promise<string[]> {
  const home = /^(.*)[\\/](?:sessions[\\/]\d{4}[\\/]\d\d[\\/]\d\d|archived_sessions)$/.exec(dirname(path))?.[1];
  const found: string[] = [];
  for (const folder of home ? foldersIn(home) : [dirname(path)]) {
    const names = await readdir(folder, { recursive: home !== undefined }).catch(() => []);
    found.push(...names.filter(threadIdIn).map((name) => join(folder, name)));
  }
  return found.sort((a, b) => (basename(a) < basename(b) ? -1 : 1));
}

/** The rollout with this id of its own, which for a thread's first is the thread's. */
export async function findRollout(id: string, beside: string): Promise<string | undefined> {
  return (await rolloutsBeside(beside)).find((path) => NAME.exec(basename(path))?.findLast(Boolean) === id);
}

/** The session that a thread belongs to. An older subagent names only its parent, which may be a subagent too. */
export async function sessionOf(thread: Thread, path: string, depth = 0): Promise<string> {
  if (!thread.parent) return thread.id;
  const parentPath = depth < 10 ? await findRollout(thread.parent, path) : undefined;
  const parent = parentPath && (await threadOf(parentPath));
  return parent ? sessionOf(parent, path, depth + 1) : thread.parent;
}

/** The thread's other rollouts, and those of its subagents. */
export async function companions(path: string): Promise<string[]> {
  const id = threadIdIn(path);
  if (!id) return [];
  const all = await rolloutsBeside(path);
  const family = new Set([id]);
  const found: string[] = [];
  for (const other of all.slice(Math.max(0, all.map(threadIdIn).indexOf(id)))) {
    const thread = await threadOf(other);
    if (!thread || !family.has(thread.parent ?? thread.id)) continue;
    family.add(thread.id);
    if (other !== path) found.push(other);
  }
  return found;
}
