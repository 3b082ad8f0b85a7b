import type * as z from 'zod';

/** For a field that versions disagree on: of another type, it counts as absent and its record is kept. */
export const lax = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
