import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import type { Home } from './home.ts';
import { logFiles } from './log.ts';

const LogEntry = z.object({
  at: z.iso.datetime(),
  level: z.enum(['info', 'error']),
  source: z.string(),
  pid: z.number(),
  text: z.string(),
});
export type LogEntry = z.infer<typeof LogEntry>;

/** Oldest first. A line that a full disk cut short is left out. */
export function readLog(home: Home): LogEntry[] {
  const files = Object.values(logFiles(home)).filter(existsSync);
  return files.flatMap((path) => readFileSync(path, 'utf8').split('\n')).flatMap(entryIn);
}

function entryIn(line: string): LogEntry[] {
  try {
    return [LogEntry.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}
