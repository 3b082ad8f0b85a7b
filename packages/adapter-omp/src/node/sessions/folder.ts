/** Beside `NAME.jsonl` is a folder `NAME`, with its subagents' sessions and the output too long for the model. */
import { existsSync } from 'node:fs';
import { open, readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { linesIn } from '@carryon/adapter-kit/node';
import { type Event, readLines } from '@carryon/core';
import { sessionId } from '../../conventions.ts';
import { plain } from './drafts.ts';
import { type Entry, parseEntry } from './entries.ts';
import type { Position } from './tree.ts';

/** How much of a spilled output is archived, after the part that the model saw. */
const SPILLED_BYTES = 256 << 10;
const SPILL_NOTICE = /(?:\[raw output: |\bRead )artifact:\/\/(\d+)(?:\]| for full output)/g;

const folderOf = (path: string) => path.replace(/\.jsonl$/, '');

/** An advisor is told the whole conversation again, so its file holds little that is new. */
export const isAdvisor = (path: string) => basename(path).startsWith('__advisor');

export async function subagentFiles(path: string): Promise<string[]> {
  const names = await readdir(folderOf(path), { recursive: true }).catch(() => []);
  return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folderOf(path), name));
}

/** The file of the main conversation that `path` belongs to, which may be itself. */
export function mainFile(path: string): string {
  const parent = `${dirname(path)}.jsonl`;
  return existsSync(parent) ? mainFile(parent) : path;
}

/** The entries that begin a session. The other lines are not parsed. */
async function* beginnings(path: string): AsyncGenerator<Entry | undefined> {
  for await (const line of linesIn(path))
    if (/"type": ?"(?:session|reset_boundary)"/.test(line)) yield parseEntry(line);
}

/** If `path` is a subagent's, its name and the session that was going on when it began. */
export async function subagentOf(path: string): Promise<Position['agent']> {
  const main = mainFile(path);
  if (main === path) return undefined;
  let [ompId, boundary, begun]: (string | undefined)[] = [];
  for await (const entry of beginnings(path)) begun ??= entry?.timestamp;
  for await (const entry of beginnings(main)) {
    if (entry?.type === 'session') ompId ??= entry.id;
    if (entry?.type === 'reset_boundary' && (entry.timestamp ?? '') <= (begun ?? '')) boundary = entry.id;
  }
  return { name: basename(path, '.jsonl'), session: sessionId(ompId ?? idInName(main), boundary) };
}

/** For a file whose header is lost. */
export const idInName = (path: string) => basename(path, '.jsonl').replace(/^[\dTZ-]+_/, '');

/** A result, with the whole lines of its spilled output that the model was not shown. */
export async function withSpilledOutput(event: Event, path: string): Promise<Event> {
  if (event.kind !== 'result' || event.tool === 'read' || !event.text.includes('artifact://')) return event;
  const number = [...event.text.matchAll(SPILL_NOTICE)].at(-1)?.[1];
  const log = join(folderOf(mainFile(path)), `${number}.${basename(event.tool ?? '')}.log`);
  const file = await open(log).catch(() => undefined);
  if (!file) return event;
  try {
    const { size } = await file.stat();
    const shown = new Set(event.text.split('\n'));
    const rest: string[] = [];
    for await (const lines of readLines(file, 0, Math.min(size, SPILLED_BYTES)))
      for (const { text = '', complete } of lines)
        if (!shown.has(text) && (complete || size <= SPILLED_BYTES)) rest.push(text);
    return { ...event, text: `${event.text}\n\n[From the full output]\n${plain(rest.join('\n'))}` };
  } finally {
    await file.close();
  }
}
