/** Every way by which text reaches the model, other than a prompt or a tool's result. Each fails closed. */

import type { Decide } from '@carryon/adapter-kit/host';
import { masked } from '@carryon/adapter-kit/host';
import { effectOf } from '@carryon/core/client';
import type { Answer, Message, Payload, Result } from './api.ts';
import type { Conversation } from './conversation.ts';
import { instructionsIn } from './instructions.ts';
import { withBaton } from './lifecycle.ts';
import { resolver } from './paths.ts';

const MESSAGE_LISTS = ['messagesToSummarize', 'turnPrefixMessages', 'recentMessages'];

export function maskedSystemPrompt(conversation: Conversation, decide: Decide, parts: string[]): Promise<string[]> {
  return conversation.systemPrompt.map(parts, (fresh) => masked(decide, fresh, 'system prompt'));
}

async function maskedMessages(conversation: Conversation, decide: Decide, messages: Message[]): Promise<Message[]> {
  const resolve = resolver(conversation);
  const screened = async (file: NonNullable<Message['files']>[number]) => {
    const denial = effectOf(await decide({ type: 'mention', path: resolve(file.path) }), 'deny');
    return denial ? { path: file.path, content: denial.reason } : file;
  };
  const attachable = messages.map(async (message) =>
    message.files ? { ...message, files: await Promise.all(message.files.map(screened)) } : message,
  );
  return masked(decide, await Promise.all(attachable), 'message');
}

/**
 * The messages of each request. omp saves mentions, `!` output and headless prompts raw, so they are masked here on
 * their way out. The model's own words are left as it signed them.
 */
export function onContext(conversation: Conversation, { messages }: Payload<'context'>): Result<'context'> {
  return conversation.closed<Answer<'context'>>(
    async (decide) => {
      // A compaction's baton may still be on its way. Only the first attempt waits for the engine.
      if (decide === conversation.dispatch) await conversation.inTurn(async () => {});
      const all = withBaton(conversation.context, messages);
      const told = all.filter(({ role }) => role !== 'assistant');
      const safe = await conversation.messages.map(told, (fresh) => maskedMessages(conversation, decide, fresh));
      const replacements = new Map(told.map((message, index) => [message, safe[index]]));
      return { messages: all.map((message) => replacements.get(message) ?? message) };
    },
    () => {
      conversation.abort();
      return { messages: [] };
    },
  );
}

/** Tools' descriptions, and a system prompt that omp has rebuilt since the turn began. */
export function onRequest(
  conversation: Conversation,
  { payload }: Payload<'before_provider_request'>,
): Result<'before_provider_request'> {
  return conversation.closed<Answer<'before_provider_request'>>(
    async (decide) => {
      const places = instructionsIn(payload);
      const values = places.map(([holder, key]) => Reflect.get(holder, key));
      const safe = await conversation.requestParts.map(values, (fresh) => masked(decide, fresh, 'system prompt'));
      if (safe === values) return undefined;
      for (const [index, [holder, key]] of places.entries()) Reflect.set(holder, key, safe[index]);
      return payload;
    },
    () => {
      conversation.abort();
      return {};
    },
  );
}

/**
 * A summary's request passes no other hook, and snapcompact draws the history into images. Both read `preparation`
 * after this returns, so it is masked in place.
 */
export function onCompacting(
  conversation: Conversation,
  { preparation, customInstructions: instructions }: Payload<'session_before_compact'>,
): Result<'session_before_compact'> {
  return conversation.closed<Answer<'session_before_compact'>>(
    async (decide) => {
      for (const name of MESSAGE_LISTS.filter((each) => Array.isArray(preparation[each])))
        preparation[name] = await maskedMessages(conversation, decide, preparation[name] as Message[]);
      const { previousSummary, previousPreserveData } = preparation;
      Object.assign(preparation, await masked(decide, { previousSummary, previousPreserveData }, 'summary'));
      // A provider that compacts by itself is sent the system prompt too, which no turn may have masked yet.
      const { agent } = conversation.agentSession() ?? {};
      agent?.setSystemPrompt(await maskedSystemPrompt(conversation, decide, agent.state.systemPrompt));
      if (!conversation.parent) await decide({ type: 'compacting', session: conversation.session, instructions });
      return undefined;
    },
    () => ({ cancel: true }),
  );
}

/** The same for the summary of a branch that the user is leaving. */
export function onLeavingBranch(
  conversation: Conversation,
  { preparation: { entriesToSummarize: entries } }: Payload<'session_before_tree'>,
): Result<'session_before_tree'> {
  return conversation.closed<Answer<'session_before_tree'>>(
    async (decide) => {
      const attachable = entries.map(async (entry) =>
        entry.message?.files
          ? { ...entry, message: (await maskedMessages(conversation, decide, [entry.message]))[0] }
          : entry,
      );
      const safe = await masked(decide, await Promise.all(attachable), 'message');
      for (const [index, entry] of safe.entries()) entries[index] = entry;
      return undefined;
    },
    () => ({ cancel: true }),
  );
}
