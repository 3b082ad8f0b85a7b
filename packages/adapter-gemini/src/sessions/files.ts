/** A session's files: `chats/session-TIME-[N-]ID.jsonl`, one more after each relay, and `chats/ID/AGENT.jsonl`. */
import { hash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { linesIn } from '@carryon/adapter-kit/node';
import { namesIn, projectOf } from '../home.ts';
import { Header, parseRecord } from './records.ts';

const NAME = /^session-(\d{4}-\d\d-\d\dT\d\d-\d\d)-(?:(\d+)-)?(.{1,8})\.jsonl?$/;
const LINES_SEARCHED = 200;

export async function headerOf(path: string): Promise<Header | undefined> {
  for await (const line of linesIn(path)) return Header.safeParse(parseRecord(line)).data;
  return undefined;
}

/** Sessions' own files, oldest first: of two from the same minute, the later has a number. Subagents' are found by their ending. */
export function pick(paths: readonly string[]): string[] {
  const order = (path: string) => basename(path).replace(NAME, (_, time, count = '') => time + count.padStart(6, '0'));
  return paths.filter((path) => NAME.test(basename(path))).sort((a, b) => order(a).localeCompare(order(b)));
}

/** The start of the session's id, which a subagent's file has in its folder's name. */
export const groupOf = (path: string) => NAME.exec(basename(path))?.[3] ?? basename(dirname(path)).slice(0, 8);

/** The session's other logs, oldest first, and then its subagents'. */
export async function companions(path: string): Promise<string[]> {
  const short = NAME.exec(basename(path))?.[3];
  if (!short) return [];
  const chats = dirname(path);
  const names = namesIn(chats);
  const logs = pick(names).filter((name) => NAME.exec(name)?.[3] === short);
  const agents = names
    .filter((name) => name.startsWith(short))
    .flatMap((folder) => namesIn(join(chats, folder)).map((name) => join(folder, name)));
  return [...logs, ...agents]
    .map((name) => join(chats, name))
    .filter((each) => each.endsWith('.jsonl') && each !== path);
}

/**
 * The session's folder, of which its file has only a hash. Where no file beside it has the path, as in older versions
 * and in a copy, it is the one among the paths that the session names that has that hash.
 */
export async function folderOf(path: string, header: Header, lines: AsyncIterable<string> | Iterable<string>) {
  const recorded = projectOf(header.kind === 'subagent' ? dirname(dirname(path)) : dirname(path));
  if (recorded) return recorded;
  const tried = new Set<string>();
  let searched = 0;
  for await (const line of lines) {
    for (const [named] of line.matchAll(/(?:\b[A-Za-z]:\\\\|(?<![\w.<])\/)(?:[^"\\]|\\\\){1,300}/g)) {
      const text = named.replaceAll('\\\\', '\\');
      for (const { index } of text.matchAll(/[\\/\s:,]|$/g)) {
        const folder = text.slice(0, index);
        if (!tried.has(folder) && hash('sha256', folder) === header.projectHash) return folder;
        tried.add(folder);
      }
    }
    if (++searched >= LINES_SEARCHED || tried.size > 20_000) break;
  }
  return undefined;
}
