/** The end of a turn, and what the engine has follow it. These fail open. */
import { startNextTurn } from '@carryon/adapter-kit/host';
import { type Effect, effectOf, textsOf } from '@carryon/core/client';
import type { Message, Payload, Result } from './api.ts';
import { clearAndGoOn, send } from './commands.ts';
import { contextReport } from './context-report.ts';
import type { Conversation } from './conversation.ts';
import { reportEnded } from './subagents.ts';

function endingOf(messages: Message[]) {
  const last = messages.findLast(({ role }) => role === 'assistant');
  if (last?.stopReason === 'aborted') return { outcome: 'interrupted' } as const;
  if (last?.stopDetails?.type === 'refusal') return { outcome: 'refused' } as const;
  return last?.stopReason === 'error' ? ({ outcome: 'failed', error: String(last.errorMessage ?? '') } as const) : {};
}

async function endTurn(
  conversation: Conversation,
  ending: ReturnType<typeof endingOf> | { outcome: 'waited' },
): Promise<Effect[]> {
  const { dispatch, session } = conversation;
  await reportEnded(conversation);
  const effects = await dispatch({ type: 'turn-end', session, context: contextReport(conversation), ...ending });
  conversation.pending.push(...textsOf(effects, 'inject'));
  return effects;
}

export async function onStop(
  conversation: Conversation,
  { messages }: Payload<'session_stop'>,
): Result<'session_stop'> {
  const effects = await endTurn(conversation, endingOf(messages));
  conversation.afterTurn = effects;
  const next = effectOf(effects, 'continue');
  if (!next) return undefined;
  conversation.ownPrompt = next.prompt;
  // Unlike `continue`, this has no cap.
  return { decision: 'block', reason: next.prompt };
}

export async function onAgentEnd(
  conversation: Conversation,
  { messages, willContinue = false }: Payload<'agent_end'>,
): Promise<void> {
  if (conversation.parent) return;
  conversation.isContinuing = willContinue;
  if (willContinue) return;
  // A turn that was interrupted, or that failed in a tool call, has no `session_stop`.
  conversation.afterTurn ??= await endTurn(conversation, endingOf(messages));
  goOn(conversation, conversation.afterTurn);
}

/** What was decided can only begin once the handlers for the turn's end have returned. */
function goOn(conversation: Conversation, effects: Effect[]): void {
  const { context } = conversation;
  conversation.isSettled = false;
  context.setTimeout(async () => {
    if (conversation.afterTurn !== effects) return;
    const follows = await startNextTurn(conversation, {
      sleep: (ms) => new Promise<void>((resolve) => context.setTimeout(resolve, ms)),
      askAgain: () => endTurn(conversation, { outcome: 'waited' }),
      relay: (prompt) => clearAndGoOn(conversation, prompt),
      continue: (prompt) => send(conversation, prompt, 'agent'),
    });
    if (!follows) conversation.isSettled = true;
  }, 0);
}
