import { type NextTurnHost, startNextTurn } from '@carryon/adapter-kit/host';
import type { HostSession } from '@carryon/core/client';
import type { Api, Input, Next, Result } from './api.ts';
import { contextReport } from './context.ts';
import { current, dispatch } from './engine.ts';

const OUTCOMES = { aborted: 'interrupted', refusal: 'refused', error: 'failed' } as const;

let lastError: string | undefined;

/** The client does not wait for this hook, so the turn's end is reported from the next. */
export function onStopFailure(_: Api, payload: Input<'classic'>, next: Next<'classic'>): Result<'classic'> {
  lastError = payload.last_assistant_message;
  return next(payload);
}

/** What was decided as the turn stopped can only begin now that it is over. It fails open. */
export async function onTurnComplete(
  $: Api,
  turn: Input<'turn.complete'>,
  next: Next<'turn.complete'>,
): Result<'turn.complete'> {
  const result = await next(turn);
  const { session } = current;
  if (turn.agentId || !session) return result;
  // Only a turn that the agent ends has a Stop.
  if (turn.reason !== 'answer') {
    const error = turn.reason === 'error' ? lastError : undefined;
    current.afterTurn = await dispatch($, { type: 'turn-end', session, outcome: OUTCOMES[turn.reason], error });
  }
  startNextTurn(current, turnHost($, session)).catch((error) => $.ui.log(`The next turn was not started (${error}).`));
  return result;
}

export function turnHost($: Api, session: HostSession): NextTurnHost {
  return {
    sleep: (ms) => $.clock.sleep(ms, {}),
    async askAgain() {
      const context = await contextReport($, { refresh: false });
      return dispatch($, { type: 'turn-end', session, outcome: 'waited', context });
    },
    relay: (prompt) => clearAndGoOn($, prompt),
    continue: (text) => $.prompt.submit({ text }),
  };
}

/** Not to be awaited in a hook: the client runs /clear only once the hook has returned. */
export async function clearAndGoOn($: Api, prompt: string): Promise<void> {
  try {
    await $.command.run({ command: 'clear' });
    await $.prompt.submit({ text: prompt });
  } catch (error) {
    $.ui.log(
      `No fresh context could be started (${error instanceof Error ? error.message : error}). Your work is saved, and /clear carries it over.`,
    );
  }
}
