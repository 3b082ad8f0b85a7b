// @ts-check
/** Reads Tiny's transcripts. It is JavaScript, since carryon loads it with plain Node. */
/** @import { Declaration, Event, TranscriptReader } from '@carryon/core' */
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/**
 * @typedef {{ id: string, at: string, tiny: string, cwd: string, text: string } & (
 *   | { type: 'prompt' | 'reply' }
 *   | { type: 'tool', name: string, input: { path: string }, isError: boolean }
 * )} Line
 */

/** @type {Declaration} */
export const DECLARATION = {
  harness: 'tiny',
  mode: 'hooks API',
  effects: ['inject', 'notify', 'rewrite', 'deny', 'standby'],
};

/** For `carryon status`. */
export const declarations = [DECLARATION];

/**
 * The events in a line, or undefined if its type is unknown. Their ids come from the line's own.
 * @param {Line} line
 * @returns {Event[] | undefined}
 */
function eventsOf(line) {
  const { id, at, text } = line;
  if (line.type === 'prompt' || line.type === 'reply') return [{ id, at, kind: line.type, text }];
  if (line.type !== 'tool') return undefined;
  const [{ name: tool, input }, paths] = [line, [resolve(line.cwd, line.input.path)]];
  return [
    { id, at, kind: 'call', tool, input, action: { type: tool === 'write' ? 'edit' : 'read', paths } },
    { id: `${id}-result`, at, kind: 'result', call: id, outcome: line.isError ? 'error' : 'ok', text },
  ];
}

/**
 * @param {string} text
 * @returns {Line | undefined}
 */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @type {TranscriptReader} */
export default {
  harness: 'tiny',
  suffixes: ['.tiny'],
  folders: () => [join(homedir(), '.tiny')],
  recognises: async (path) => path.endsWith('.tiny') && (await readFile(path, 'utf8')).includes('"tiny":'),
  companions: async () => [],

  /** The cursor is a count of lines. For long transcripts, stream with `readLines` from `@carryon/core` instead. */
  async *read(path, cursor) {
    const content = await readFile(path);
    const texts = new TextDecoder().decode(content).split('\n');
    const unfinished = texts.pop() ? 1 : 0;
    const lines = texts.map(parse);
    const [first] = lines.filter((line) => line?.tiny);
    // A file that shrank is read again. The archive keeps each id once.
    const fresh = lines.slice(typeof cursor === 'number' && cursor <= lines.length ? cursor : 0);
    if (!first || fresh.length === 0) return;

    const parsed = fresh.filter((line) => line !== undefined);
    const known = parsed.map(eventsOf).filter((events) => events !== undefined);
    yield {
      session: { id: first.tiny, cwd: first.cwd },
      events: known.flat(),
      skipped: { damaged: fresh.length - parsed.length, unknown: parsed.length - known.length, unfinished },
      bytesRead: content.length,
      cursor: lines.length,
    };
  },
};
