/** What opencode announces. It waits for none of this. */
import { effectOf } from '@carryon/core/client';
import type { BusEvent } from './api.ts';
import type { Conversation } from './conversation.ts';
import { onCompacted } from './lifecycle.ts';
import { endingOf, onIdle } from './turns.ts';

/** `--auto` answers a permission's question at once, and must have the first word. */
const AUTO_ANSWER_MS = 1500;

export async function onEvent(conversation: Conversation, { type, properties }: BusEvent): Promise<void> {
  switch (type) {
    case 'message.updated':
      return conversation.measure(properties.info);
    case 'message.part.updated': {
      const { id, callID, state } = properties.part;
      if (callID && state?.status === 'running') conversation.calls.get(callID).savedIn(id);
      return;
    }
    case 'session.error':
      // opencode gets over a context that is too large by compacting.
      if (conversation.turn && properties.error && properties.error.name !== 'ContextOverflowError')
        conversation.turn = endingOf(properties.error);
      return;
    case 'session.status':
      if (properties.status.type === 'busy') conversation.isBusy = true;
      if (properties.status.type === 'retry') return onRetry(conversation, properties.status.message ?? '');
      return properties.status.type === 'idle' ? onIdle(conversation) : undefined;
    case 'session.compacted':
      return onCompacted(conversation);
    case 'permission.asked':
      // Its patterns may quote a command that has been given real values.
      return onQuestion(conversation, properties.id, `Permission for ${properties.permission}`);
    case 'permission.replied':
      conversation.questions.delete(properties.requestID);
  }
}

/** At a usage limit opencode may wait for hours, with the turn still open. */
async function onRetry({ instance, session }: Conversation, error: string): Promise<void> {
  await instance.dispatch({ type: 'request-failed', session, error });
}

/** While nobody is watching, the engine has a question refused, with a reason that lets the turn go on. */
async function onQuestion({ instance, session, questions }: Conversation, id: string, text: string): Promise<void> {
  questions.add(id);
  await instance.engine.sleep(AUTO_ANSWER_MS);
  if (!questions.delete(id)) return;
  const denial = effectOf(await instance.dispatch({ type: 'question', session, text }), 'deny');
  if (!denial) return;
  const body = { reply: 'reject', message: denial.reason };
  await instance.client._client.post({
    url: `/permission/${id}/reply`,
    body,
    headers: { 'content-type': 'application/json' },
  });
}
