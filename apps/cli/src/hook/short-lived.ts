import * as z from 'zod';

/**
 * zod compiles a parser for each schema, which repays only a process that uses it many times. Call this before any
 * schema is made.
 */
export function expectShortLife(): void {
  z.config({ jitless: true });
}
