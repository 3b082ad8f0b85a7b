import { hash } from 'node:crypto';

/**
 * A short id that is always the same for the same parts. For an event, give the harness's name, the session's id and
 * what identifies the event in its source, so that no other event has it.
 */
export function stableId(...parts: string[]): string {
  return hash('sha256', parts.join('\n')).slice(0, 16);
}
