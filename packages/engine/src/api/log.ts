import { readWhen } from '@carryon/memory/internal';
import { type LogEntry, readLog } from '../system/read-log.ts';
import type { Context } from './context.ts';

export interface LogFilter {
  /** Only what went wrong. */
  errors?: boolean;
  /** A date (`2026-03-01`) or a span (`12h`). */
  since?: string;
  /** The latest are kept. */
  limit?: number;
}

export async function logEntries(context: Context, { errors, since, limit = 50 }: LogFilter): Promise<LogEntry[]> {
  const from = since === undefined ? undefined : (await readWhen(since, new Date())).from;
  const wanted = readLog(context.resources.home)
    .filter(({ level, at }) => (!errors || level === 'error') && (!from || new Date(at) >= from))
    .slice(-limit);
  // Masked again, as the shield may have learned more since, and this is what people paste into bug reports.
  const inspector = (await context.shield()).inspector();
  return wanted.map((entry) => ({ ...entry, text: inspector.mask(entry.text).text }));
}
