/** A message on its way into a session, before opencode saves it. It fails closed. */
import type { Decide } from '@carryon/adapter-kit/host';
import { masked } from '@carryon/adapter-kit/host';
import { effectOf, rewritten } from '@carryon/core/client';
import { isTyped, type Mark, markOf, unquoted } from '../conventions.ts';
import type { MessageInfo, Part } from './api.ts';
import { runCommand, stopWith } from './commands.ts';
import type { Conversation } from './conversation.ts';
import { textsIn } from './history.ts';
import { enter } from './lifecycle.ts';

export async function onMessage(conversation: Conversation, message: MessageInfo, parts: Part[]): Promise<void> {
  const own = markOf(parts[0]?.metadata)?.own;
  if (own === 'reply') return;
  const { instance, parent } = conversation;
  conversation.afterTurn = undefined;
  conversation.choice = { agent: message.agent, model: message.model };
  await enter(conversation);

  if (!own) {
    const refusal = await instance.closed((decide) => screen(conversation, decide, parts));
    stopWith(conversation, refusal ?? (parent ? undefined : await announce(conversation, parts)));
  }
  conversation.turn ??= {};
  const text = await textFor(conversation, message.id);
  const last = parts.at(-1);
  if (!text || !last) return;
  const { sessionID, messageID } = last;
  const metadata = { carryon: { own: 'context' } satisfies Mark };
  // Parts are sorted by their ids.
  parts.push({ id: `${last.id}z`, sessionID, messageID, type: 'text', text, synthetic: true, metadata });
}

/** What is pending. If `/undo` has deleted the message that had the baton, that is given again. */
async function textFor(conversation: Conversation, messageID: string): Promise<string> {
  const { instance, id, opening, pending } = conversation;
  const path = { id, messageID: opening?.messageID ?? '' };
  const isUndone = opening?.text && !(await instance.client.session.message({ path })).data;
  const text = [...(isUndone ? [opening.text] : []), ...pending.splice(0)].join('\n\n');
  if (!opening || isUndone) conversation.opening = { messageID, text };
  return text;
}

/** Masks what was typed and what is attached. Returns the reason, if the prompt is refused. */
async function screen({ parent, instance }: Conversation, decide: Decide, parts: Part[]): Promise<string | undefined> {
  const changes: [Part, Partial<Part>][] = [];
  for (const { part, item } of textsIn(parts, instance.cwd)) {
    const mark = markOf(part.metadata) ?? {};
    // What a command expands to is not the user's typing.
    const line = parent || !isTyped(part) ? undefined : (mark.typed ?? item.text);
    const effects = line === undefined ? [] : await decide({ type: 'typing', text: line });
    const denial = effectOf(effects, 'deny');
    if (denial) return denial.reason;
    const text = line === item.text ? rewritten(line, effects) : await masked(decide, item.text, 'message', item.from);
    const carryon: Mark = mark.typed ? { typed: rewritten(mark.typed, effects) } : {};
    changes.push([part, { text, metadata: { ...part.metadata, carryon } }]);
  }
  for (const [part, change] of changes) Object.assign(part, change);
  return undefined;
}

/** Tells the engine what a person typed. Returns what to tell them, perhaps nothing, if no turn is to follow. */
async function announce(conversation: Conversation, parts: Part[]): Promise<string | undefined> {
  const { instance, session, context } = conversation;
  const lines = parts.filter(isTyped).map(({ text, metadata }) => markOf(metadata)?.typed ?? text);
  if (lines.length === 0) return undefined;
  const text = instance.runtime.isHeadless ? unquoted(lines.join('\n')) : lines.join('\n');
  const [, name, args = ''] = /^\/carryon:(\S+)\s*(.*)/s.exec(text) ?? [];
  const { hasRunCommand } = conversation;
  conversation.hasRunCommand = false;
  if (name) return hasRunCommand ? undefined : runCommand(conversation, name, args.trim());
  const effects = await instance.dispatch({ type: 'prompt', session, text, context });
  conversation.keepInjected(effects);
  return effectOf(effects, 'deny')?.reason;
}
