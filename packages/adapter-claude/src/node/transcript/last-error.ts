import { open } from 'node:fs/promises';
import { readLines } from '@carryon/core';
import { textOf } from './content.ts';
import { parseLine } from './records.ts';

/** An error is short, and little follows it. */
const TAIL_BYTES = 1 << 16;

/** The API's error, if that is the last response in the main conversation. */
export async function lastApiError(path: string): Promise<string | undefined> {
  const file = await open(path).catch(() => undefined);
  if (!file) return undefined;
  try {
    const { size } = await file.stat();
    let error: string | undefined;
    for await (const lines of readLines(file, Math.max(0, size - TAIL_BYTES), size)) {
      for (const { text = '' } of lines) {
        const record = text.includes('"assistant"') ? parseLine(text) : 'bookkeeping';
        if (typeof record === 'string' || record.isSidechain || record.type !== 'assistant') continue;
        error = record.isApiErrorMessage ? textOf(record.message.content) : undefined;
      }
    }
    return error;
  } finally {
    await file.close();
  }
}
