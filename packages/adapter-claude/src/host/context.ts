import type { ContextReport } from '@carryon/core/client';
import { withPercent } from '../context.ts';
import type { Api } from './api.ts';
import { current } from './engine.ts';

/** The client moves its threshold as a context begins to fill, so after this much growth it is asked again. */
const GROWTH_TOKENS = 10_000;

let limits: (Pick<ContextReport, 'threshold' | 'model'> & { askedAt: number | undefined }) | undefined;

/**
 * The client's own figures for the main context, or none if it cannot give them. Asking for the threshold takes ten
 * times as long as asking for the tokens, so between tool calls the last answer mostly serves.
 */
export async function contextReport($: Api, { refresh }: { refresh: boolean }): Promise<ContextReport | undefined> {
  try {
    const { tokens, window } = (await $.session.usage({})).context;
    if (refresh || !limits?.askedAt || Math.abs((tokens ?? 0) - limits.askedAt) > GROWTH_TOKENS) {
      const { breakdown } = (await $.session.usage({ breakdown: 'summary' })).context;
      const threshold = breakdown?.isAutoCompactEnabled ? breakdown.autoCompactThreshold : undefined;
      limits = {
        threshold: threshold ? withPercent(threshold, current.env ?? {}) : window,
        model: breakdown?.model,
        askedAt: tokens,
      };
    }
    return { tokens, window, threshold: limits.threshold, model: limits.model };
  } catch {
    return undefined;
  }
}
