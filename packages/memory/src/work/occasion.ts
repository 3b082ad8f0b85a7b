import type { StoredEvent } from '@carryon/core';
import { asksToGoOn, isBare } from '@carryon/core/internal';
import type { GuardedStore } from '../archive.ts';

const PROMPTS_BACK = 6;
const REPLIES_BACK = 10;

export interface Quote {
  id: string;
  text: string;
}

/** Why a call was made: what the user had asked for, and what the agent had last said. Both come as stored. */
export async function occasionOf(
  store: GuardedStore,
  { sessionId, position, agent, at }: StoredEvent,
): Promise<{ request?: Quote; reason?: Quote }> {
  const last = async (kind: 'prompt' | 'reply', limit: number) =>
    (await store.events(sessionId, { kind, before: position, limit })).flatMap((event) =>
      event.kind === kind ? event : [],
    );
  // A subagent's events are stored after its parent's, so only the time says which prompt it worked for.
  const prompts = (await last('prompt', agent ? 500 : PROMPTS_BACK)).filter((each) => !each.agent && each.at <= at);
  const request =
    prompts.findLast((prompt) => !isBare(prompt) && !asksToGoOn(prompt)) ??
    prompts.at(-1) ??
    (await store.handoff(sessionId))?.state.request;
  const since = prompts.find(({ id }) => id === request?.id)?.position ?? 0;
  const reason = (await last('reply', REPLIES_BACK)).findLast((each) => each.agent === agent && each.position > since);
  return {
    request: request && { id: request.id, text: request.text },
    reason: reason && { id: reason.id, text: reason.text },
  };
}
