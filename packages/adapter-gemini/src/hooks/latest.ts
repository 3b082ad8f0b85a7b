/** What hooks are not told, from the end of the session's log. */
import { open } from 'node:fs/promises';
import { type ContextReport, type Env, readLines } from '@carryon/core';
import { isSnapshot, type Message, messageIn } from '../sessions/records.ts';
import { fileThatSets, settingsFor } from '../settings.ts';
import { textsIn } from '../tools.ts';

/** Tails to try in turn, as a single line can be larger than any one guess. */
const TAIL_BYTES = [1 << 16, 1 << 20, 1 << 25];
const THRESHOLD = ['model', 'compressionThreshold'];

export interface Latest {
  /** The model's last response, unless the context has been compressed since. */
  response?: Message;
  /** The id of a compression after which the model has not responded yet. */
  compression?: string;
  /** What the terminal has shown of a request that failed since either. */
  error?: string;
}

export async function latestIn(path: string): Promise<Latest> {
  const file = await open(path).catch(() => undefined);
  if (!file) return {};
  try {
    const { size } = await file.stat();
    for (const bytes of TAIL_BYTES) {
      const tail: string[] = [];
      for await (const lines of readLines(file, Math.max(0, size - bytes), size))
        for (const { text = '' } of lines) tail.push(text);
      let error: string | undefined;
      for (const line of tail.reverse()) {
        const message = messageIn(line);
        if (message?.model) return { response: message, error };
        if (message && isSnapshot(message)) return { compression: message.id, error };
        if (message?.type === 'error') error ??= textsIn(message.content).join('');
      }
      if (bytes >= size) return { error };
    }
    return {};
  } finally {
    await file.close();
  }
}

/** Gemini CLI reports neither the model's window nor the share of it at which it compresses. */
export function contextOf({ response }: Latest, env: Env, cwd: string): ContextReport | undefined {
  if (!response?.tokens) return undefined;
  const { model, tokens } = response;
  const window = model?.startsWith('gemma') ? 256_000 : 1_048_576;
  const share = Number(fileThatSets(settingsFor(env, cwd), THRESHOLD)?.at(THRESHOLD)) || 0.5;
  return { tokens: tokens.input, model, window, likelyThreshold: Math.round(window * Math.min(share, 1)) };
}
