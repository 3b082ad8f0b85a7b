/** A session's start, compactions and end. These fail open. */
import { asNote } from '@carryon/adapter-kit/host';
import { textsOf } from '@carryon/core/client';
import type { Message } from './api.ts';
import type { Conversation } from './conversation.ts';
import type { Instance } from './instance.ts';

/** Enough to get past `!` lines and carryon's replies, to the last response. */
const MESSAGES_LOOKED_AT = 20;

/**
 * opencode has no hook for a start or a resume, and `/new` does not name the session that was left. So a session starts
 * when it is first used, and the one that was used before it ends then, unless that is still at work.
 */
export async function enter(conversation: Conversation): Promise<void> {
  const { instance, parent } = conversation;
  if (parent) return;
  const wasOpen = instance.open.delete(conversation);
  const previous = [...instance.open].at(-1);
  instance.open.add(conversation);
  if (wasOpen) return;

  conversation.opening = undefined;
  const earlier = await lastResponse(conversation);
  if (earlier) conversation.measure(earlier.info);
  const isLeft = previous !== undefined && !previous.isBusy;
  if (isLeft) await leave(previous, earlier ? 'exit' : 'clear');
  const isFork = earlier !== undefined && earlier.info.time.created < conversation.createdAt;
  const source = isFork ? 'fork' : earlier ? 'resume' : isLeft ? 'clear' : 'new';
  conversation.pending = textsOf(
    await instance.dispatch({ type: 'start', session: conversation.session, source }),
    'inject',
  );
}

async function lastResponse({ instance, id }: Conversation): Promise<Message | undefined> {
  const query = { limit: MESSAGES_LOOKED_AT };
  const found = await instance.client.session
    .messages({ path: { id }, query, throwOnError: true })
    .catch(() => undefined);
  return found?.data.findLast(({ parts }) => parts.some(({ type }) => type === 'step-start'));
}

async function leave(conversation: Conversation, reason: 'clear' | 'exit'): Promise<void> {
  const { instance, session } = conversation;
  instance.open.delete(conversation);
  conversation.afterTurn = undefined;
  await instance.dispatch({ type: 'end', session, reason });
}

export async function onDispose(instance: Instance): Promise<void> {
  for (const conversation of [...instance.open]) await leave(conversation, 'exit');
  await instance.engine.close();
}

export async function onCompacting(conversation: Conversation): Promise<void> {
  if (conversation.parent) return;
  await enter(conversation);
  conversation.isCompacting = true;
  await conversation.instance.dispatch({ type: 'compacting', session: conversation.session });
}

/** The baton goes at the end of the summary, the one place that every next request is sure to have. */
export async function onText(conversation: Conversation, output: { text: string }): Promise<void> {
  const baton = await batonAfterCompaction(conversation);
  if (baton.length > 0) output.text += `\n\n${asNote(baton.join('\n\n'))}`;
}

/** For a summary that had no text. */
export async function onCompacted(conversation: Conversation): Promise<void> {
  conversation.pending.push(...(await batonAfterCompaction(conversation)));
}

async function batonAfterCompaction(conversation: Conversation): Promise<string[]> {
  if (!conversation.isCompacting) return [];
  conversation.isCompacting = false;
  conversation.tokens = undefined;
  const { instance, session } = conversation;
  return textsOf(await instance.dispatch({ type: 'start', session, source: 'compaction' }), 'inject');
}
