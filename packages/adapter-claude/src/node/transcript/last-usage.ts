import { open } from 'node:fs/promises';
import { readLines } from '@carryon/core';
import { parseLine, usageOf } from './records.ts';

/** Tails to try in turn, as single lines of bookkeeping can be larger than any one guess. */
const TAIL_BYTES = [1 << 16, 1 << 20, 1 << 24];

/** The size of the main conversation's context at its last response, unless it has been compacted since. */
export async function lastContextTokens(path: string): Promise<number | undefined> {
  const file = await open(path).catch(() => undefined);
  if (!file) return undefined;
  try {
    const { size } = await file.stat();
    for (const bytes of TAIL_BYTES) {
      const found: (number | undefined)[] = [];
      for await (const lines of readLines(file, Math.max(0, size - bytes), size)) {
        for (const { text = '' } of lines) {
          const record = /"usage"|"compact_boundary"/.test(text) ? parseLine(text) : 'bookkeeping';
          if (typeof record === 'string' || record.isSidechain) continue;
          if (record.type === 'system' && record.subtype === 'compact_boundary') found.push(undefined);
          const tokens = record.type === 'assistant' && usageOf(record.message)?.contextTokens;
          if (tokens) found.push(tokens);
        }
      }
      if (found.length > 0 || bytes >= size) return found.at(-1);
    }
    return undefined;
  } finally {
    await file.close();
  }
}
