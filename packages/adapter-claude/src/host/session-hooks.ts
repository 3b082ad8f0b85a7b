import { effectOf, textsOf } from '@carryon/core/client';
import { isMeasured } from '../context.ts';
import type { Api, Input, Next, Result } from './api.ts';
import { contextReport } from './context.ts';
import { current, dispatch, hookEnvironment } from './engine.ts';
import { hostEvent } from './events.ts';

/** A session's start, prompts, turns, compactions and end. It fails open, and the user's own hooks run beneath it. */
export async function onSessionEvent($: Api, payload: Input<'classic'>, next: Next<'classic'>): Result<'classic'> {
  const event = hostEvent(payload, await hookEnvironment($));
  // An exit is left to the command hook: see fallback.sh.
  if (!event || (event.type === 'end' && event.reason === 'exit')) return next(payload);
  current.session = event.session;
  if (isMeasured(event)) event.context = await contextReport($, { refresh: true });
  const effects = (event.type === 'command' && current.commandEffects) || (await dispatch($, event));
  current.commandEffects = undefined;
  if (event.type === 'turn-end') current.relayPrompt = effectOf(effects, 'relay')?.prompt;
  const denial = effectOf(effects, 'deny');
  if (denial) return { block: denial.reason };
  const result = await next(payload);
  const injected = textsOf(effects, 'inject');
  return injected.length > 0
    ? { ...result, additionalContext: [...(result.additionalContext ?? []), ...injected] }
    : result;
}
