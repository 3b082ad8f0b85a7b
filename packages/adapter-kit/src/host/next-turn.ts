import { type Effect, effectOf } from '@carryon/core/client';

export interface EndedTurn {
  /** The effects of the last `turn-end`. The adapter clears them when another turn begins, which ends any waiting. */
  afterTurn?: Effect[] | undefined;
}

export interface WaitingHost {
  sleep(ms: number): Promise<unknown>;
  /** Sends `turn-end` with the outcome `waited`. */
  askAgain(): Promise<Effect[]>;
}

export interface NextTurnHost extends WaitingHost {
  /** Clears the context, and starts a turn with this prompt. */
  relay(prompt: string): Promise<unknown>;
  /** Starts a turn with this prompt. */
  continue(prompt: string): Promise<unknown>;
}

/** Carries out `wait` for as long as the engine repeats it. False if another turn began meanwhile. */
export async function waitAsTold(turn: EndedTurn, host: WaitingHost): Promise<boolean> {
  for (let effects = turn.afterTurn; effects; ) {
    const wait = effectOf(effects, 'wait');
    if (!wait) return true;
    await host.sleep(wait.ms);
    if (turn.afterTurn !== effects) break;
    const later = await host.askAgain();
    if (turn.afterTurn !== effects) break;
    turn.afterTurn = effects = later;
  }
  return false;
}

/** Carries out `wait`, and then `relay` or `continue`. False if no turn follows, from here or from the user. */
export async function startNextTurn(turn: EndedTurn, host: NextTurnHost): Promise<boolean> {
  if (!(await waitAsTold(turn, host)) || !turn.afterTurn) return true;
  const next = effectOf(turn.afterTurn, 'relay') ?? effectOf(turn.afterTurn, 'continue');
  if (!next) return false;
  turn.afterTurn = undefined;
  await host[next.type](next.prompt);
  return true;
}
