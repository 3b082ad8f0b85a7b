import { hash } from 'node:crypto';

/** The same for the same parts, so that a second run stores nothing twice. */
export const idFrom = (...parts: unknown[]) => hash('sha256', JSON.stringify(parts)).slice(0, 16);

/** A tool's own text about a session. It is known by its content, as its file may be renamed. */
export const summary = (session: string, at: string, text: string) => ({ id: idFrom(session, text), at, text });

/** A file or a record that is there to be searched. */
export const raw = (session: string, at: string, text: string) => ({ ...summary(session, at, text), isRaw: true });

/** A time as an event has it. Text that names no zone is in UTC, unless it is `local`. */
export function timeOf(value: unknown, zone: 'utc' | 'local' = 'utc'): string | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const hasNoZone = typeof value === 'string' && /^\d{4}-\d\d-\d\d[ T][\d:.]+$/.test(value);
  return new Date(hasNoZone ? `${value.replace(' ', 'T')}${zone === 'utc' ? 'Z' : ''}` : value).toJSON() ?? undefined;
}

/** A column's text, if it has any. */
export const textIn = (value: unknown) => (typeof value === 'string' && value.trim()) || undefined;

/** A column that holds JSON, or else its text. */
export function jsonIn(value: unknown): unknown {
  try {
    return JSON.parse(String(value));
  } catch {
    return textIn(value);
  }
}

export const listIn = (value: unknown): string[] => [jsonIn(value)].flat().flatMap((item) => textIn(item) ?? []);

export const bullets = (items: string[]) => items.map((item) => `- ${item}`).join('\n');
