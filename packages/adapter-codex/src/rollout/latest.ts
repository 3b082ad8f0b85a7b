import { open } from 'node:fs/promises';
import { member } from '@carryon/adapter-kit';
import { type ContextReport, readLines } from '@carryon/core';
import { parseJson, TokenCount } from './records.ts';

/** Tails to try in turn, as a single line can be larger than any one guess. */
const TAIL_BYTES = [1 << 16, 1 << 20, 1 << 24];
/** A rollout gives 95% of the window, and Codex compacts at 90% of it. */
const COMPACTS_AT = 90 / 95;

/** What hooks are not told, from the end of a rollout: the size of the context, and whether a call has failed. */
export async function latestIn(path: string, call?: string): Promise<{ context?: ContextReport; hasFailed?: boolean }> {
  const file = await open(path).catch(() => undefined);
  if (!file) return {};
  try {
    const { size } = await file.stat();
    let context: ContextReport | undefined;
    let hasFailed = false;
    for (const bytes of TAIL_BYTES) {
      for await (const lines of readLines(file, Math.max(0, size - bytes), size)) {
        for (const { text = '' } of lines) {
          if (!text.includes('"token_count"') && !(call && text.includes(call))) continue;
          const payload = member(parseJson(text), 'payload');
          const item = member(payload, 'item');
          context = reportOf(payload) ?? context;
          if (item && member(item, 'id') === call) hasFailed = member(item, 'status') === 'failed';
        }
      }
      if (context || bytes >= size) break;
    }
    return { context, hasFailed };
  } finally {
    await file.close();
  }
}

function reportOf(payload: unknown): ContextReport | undefined {
  const info = TokenCount.safeParse(payload).data?.info;
  const window = info?.model_context_window ?? undefined;
  const likelyThreshold = window && Math.round(window * COMPACTS_AT);
  return info && { tokens: info.last_token_usage.total_tokens, window, likelyThreshold };
}
