/**
 * The Claude Code mod. The client checks its source before loading it: `$` may be passed only to functions declared
 * at the top level, and is never stored or destructured. `claude plugin validate` says whether a build obeys.
 */
import type { Api, ClassicResult, Next, On } from './api.ts';
import { dispatch, hookEnvironment } from './engine.ts';
import { type HookPayload, hostEvent } from './events.ts';

export function register(on: On): void {
  on('classic.SessionStart', relay);
  on('classic.UserPromptSubmit', relay);
  on('classic.Stop', relay);
  on('classic.PreCompact', relay);
  on('classic.SessionEnd', relay);
}

/** Fails open. It always calls `next`, since the user's own hooks run beneath it. */
async function relay($: Api, payload: HookPayload, next: Next<HookPayload, ClassicResult>): Promise<ClassicResult> {
  const env = await hookEnvironment($);
  const event = env.CARRYON_DISABLE === '1' ? undefined : hostEvent(payload, env);
  const effects = event ? await dispatch($, event) : [];
  const result = await next(payload);
  const injected = effects.flatMap((effect) => (effect.type === 'inject' ? effect.text : []));
  return injected.length > 0
    ? { ...result, additionalContext: [...(result.additionalContext ?? []), ...injected] }
    : result;
}
