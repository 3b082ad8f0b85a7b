import { waitAsTold } from '@carryon/adapter-kit/host';
import { effectOf, textsOf } from '@carryon/core/client';
import { isMeasured } from '../context.ts';
import type { Api, Input, Next, Result } from './api.ts';
import { contextReport } from './context.ts';
import { current, dispatch, hookEnvironment } from './engine.ts';
import { hostEvent } from './events.ts';
import { turnHost } from './turns.ts';

/** A session's start, prompts, turns, compactions and end. It fails open, and the user's own hooks run beneath it. */
export async function onSessionEvent($: Api, payload: Input<'classic'>, next: Next<'classic'>): Result<'classic'> {
  const event = hostEvent(payload, await hookEnvironment($));
  // An exit is left to the command hook: see fallback.sh.
  if (!event || (event.type === 'end' && event.reason === 'exit')) return next(payload);
  current.session = event.session;
  if (isMeasured(event)) event.context = await contextReport($, { refresh: true });
  const effects = (event.type === 'command' && current.commandEffects) || (await dispatch($, event));
  if (event.type !== 'agent-end' && event.type !== 'question') {
    current.commandEffects = undefined;
    current.afterTurn = event.type === 'turn-end' ? effects : undefined;
  }
  // With nobody at the prompt the client exits after the turn, so any waiting is done before that.
  if (event.type === 'turn-end' && !event.session.attended) await waitAsTold(current, turnHost($, event.session));
  const denial = effectOf(effects, 'deny');
  if (denial)
    return event.type === 'question'
      ? { decision: { behavior: 'deny', message: denial.reason } }
      : { block: denial.reason };
  const result = await next(payload);
  const injected = textsOf(effects, 'inject');
  return injected.length > 0
    ? { ...result, additionalContext: [...(result.additionalContext ?? []), ...injected] }
    : result;
}
