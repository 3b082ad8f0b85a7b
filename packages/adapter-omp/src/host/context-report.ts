import type { ContextReport } from '@carryon/core/client';
import type { CompactionSettings } from './api.ts';
import type { Conversation } from './conversation.ts';

const USUAL_RESERVE = 16_384;
const RESERVED_SHARE = 0.15;

/** Where omp compacts, by its own settings. */
function compactionThreshold(window: number, settings: CompactionSettings): number {
  const { enabled, methodOrder, thresholdTokens = 0, thresholdPercent = 0, reserveTokens } = settings;
  if (enabled === false || methodOrder?.length === 0) return window;
  if (thresholdTokens > 0) return Math.min(thresholdTokens, window - 1);
  if (thresholdPercent > 0) return Math.floor((window * Math.min(thresholdPercent, 99)) / 100);
  const share = Math.floor(window * RESERVED_SHARE);
  const reserve = Math.max(share, reserveTokens ?? USUAL_RESERVE);
  const isTooMuch = reserve >= (reserveTokens === undefined ? window - share : window);
  return window - (isTooMuch ? share : reserve);
}

/** omp's own figures for the main context, or none if it cannot give them. */
export function contextReport({ api, context, parent }: Conversation): ContextReport | undefined {
  try {
    const usage = parent ? undefined : context.getContextUsage();
    if (!usage?.contextWindow) return undefined;
    const { tokens, contextWindow: window } = usage;
    const { settings } = api.pi;
    const chosen = { ...settings.getGlobalSettings().compaction, ...settings.getProjectSettings().compaction };
    return { tokens, window, threshold: compactionThreshold(window, chosen), model: context.model?.id };
  } catch {
    return undefined;
  }
}
