import { createHash } from 'node:crypto';

/** Sixteen hexadecimal digits that stand for some JSON values. */
export const digest = (...values: unknown[]) =>
  createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 16);
