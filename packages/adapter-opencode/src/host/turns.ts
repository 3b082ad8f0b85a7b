/** The end of a turn, and what the engine has follow it. These fail open. */
import { startNextTurn } from '@carryon/adapter-kit/host';
import type { Effect } from '@carryon/core/client';
import type { Mark } from '../conventions.ts';
import type { Conversation, Ending } from './conversation.ts';

export function endingOf({ name, data }: { name: string; data?: { message?: string } }): Ending {
  if (name === 'MessageAbortedError') return { outcome: 'interrupted' };
  return name === 'ContentFilterError' ? { outcome: 'refused' } : { outcome: 'failed', error: data?.message ?? name };
}

/** opencode also says that it is idle after a `!` line or `/compact`, and twice after an error. Those end no turn. */
export async function onIdle(conversation: Conversation): Promise<void> {
  const { turn, isBusy, dueRelay, parent, instance } = conversation;
  if (!isBusy) return;
  Object.assign(conversation, { turn: undefined, isBusy: false, isCompacting: false, dueRelay: undefined });
  if (parent) return;
  const effects = turn ? await endTurn(conversation, turn) : [];
  if (dueRelay) effects.push({ type: 'relay', prompt: dueRelay });
  // The user may have typed meanwhile.
  if (conversation.turn || !instance.open.has(conversation)) return;
  conversation.afterTurn = effects;
  await startNextTurn(conversation, {
    sleep: (ms) => instance.engine.sleep(ms),
    askAgain: () => endTurn(conversation, { outcome: 'waited' }),
    relay: (prompt) => relay(conversation, prompt),
    continue: (prompt) => send(conversation, conversation.id, prompt),
  });
}

async function endTurn(conversation: Conversation, ending: Ending): Promise<Effect[]> {
  const { instance, session, context } = conversation;
  const effects = await instance.dispatch({ type: 'turn-end', session, context, ...ending });
  conversation.keepInjected(effects);
  return effects;
}

/** Shows a new session, and starts a turn in it. */
export async function relay(conversation: Conversation, prompt: string): Promise<void> {
  const { instance } = conversation;
  try {
    const { data } = await instance.client.session.create({ throwOnError: true });
    await instance.client.tui.publish({ body: { type: 'tui.session.select', properties: { sessionID: data.id } } });
    // It is this session that the new one follows, whichever was typed in last.
    if (instance.open.delete(conversation)) instance.open.add(conversation);
    await send(conversation, data.id, prompt);
  } catch (error) {
    const cause = error instanceof Error ? error.message : JSON.stringify(error);
    instance.tell(
      `carryon: No fresh context could be started (${cause}). Your work is saved, and /new carries it over.`,
    );
  }
}

async function send({ instance, choice }: Conversation, id: string, text: string): Promise<void> {
  const parts = [{ type: 'text', text, metadata: { carryon: { own: 'prompt' } satisfies Mark } }];
  await instance.client.session.promptAsync({ path: { id }, body: { ...choice, parts }, throwOnError: true });
}
