import type { ContextReport } from '@carryon/core/client';
import type { Api } from './api.ts';

let limits: Pick<ContextReport, 'threshold' | 'model'> | undefined;

/**
 * The client's own figures for the main context, or none if it cannot give them. Asking for the threshold takes ten
 * times as long as asking for the tokens, so between tool calls the last answer serves.
 */
export async function contextReport($: Api, { refresh }: { refresh: boolean }): Promise<ContextReport | undefined> {
  try {
    const { tokens, window, breakdown } = (await $.session.usage(refresh || !limits ? { breakdown: 'summary' } : {}))
      .context;
    if (breakdown) {
      const threshold = breakdown.isAutoCompactEnabled ? breakdown.autoCompactThreshold : undefined;
      limits = { threshold: threshold ?? window, model: breakdown.model };
    }
    return { tokens, window, ...limits };
  } catch {
    return undefined;
  }
}
