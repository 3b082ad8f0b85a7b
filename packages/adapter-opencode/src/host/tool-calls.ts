/** Tool calls and their results, before opencode runs or saves them. A throw takes the place of the result. */

import { textField } from '@carryon/adapter-kit';
import { asNote } from '@carryon/adapter-kit/host';
import { effectOf, rewritten } from '@carryon/core/client';
import type { Mark } from '../conventions.ts';
import { actionOf, outcomeOfResult } from '../tools.ts';
import type { Attachment, Fields, ToolCall, ToolResult } from './api.ts';
import type { Conversation } from './conversation.ts';

/** For a call that opencode makes by itself, and says nothing of. */
const SAVED_WITHIN_MS = 2000;
const HOW_TO_ISOLATE = 'Run them one after another, or use the `explore` agent where nothing need be changed.';

export function toolUse({ instance, session, parent, id }: Conversation, tool: string, call: string, input: Fields) {
  const action = actionOf(tool, input, { cwd: instance.cwd, servers: Object.keys(instance.config.mcp ?? {}) });
  return { session, agent: parent && id, tool, input, call, action };
}

export const attachmentOf = ({ mediaType, base64 }: { mediaType: string; base64: string }): Attachment => ({
  type: 'file',
  mime: mediaType,
  url: `data:${mediaType};base64,${base64}`,
});

/** Refuses a call, or puts real values in place of its placeholders. */
export async function onToolCall(conversation: Conversation, { tool, callID }: ToolCall, args: Fields): Promise<void> {
  const { instance, session } = conversation;
  const call = conversation.calls.get(callID);
  call.input = structuredClone(args);
  const name = textField(args, 'subagent_type');
  const agents = [{ name, readOnly: name === 'explore', isolated: false }];
  const starts = tool === 'task' ? { agents, howToIsolate: HOW_TO_ISOLATE } : undefined;
  const effects = [
    ...(tool === 'question' ? await instance.dispatch({ type: 'question', session, text: JSON.stringify(args) }) : []),
    ...(await instance.dispatch({ type: 'tool-call', ...toolUse(conversation, tool, callID, call.input), starts })),
  ];
  conversation.keepInjected(effects);
  const denial = effectOf(effects, 'deny');
  if (denial) throw new Error(denial.reason);
  const rewrite = effectOf(effects, 'rewrite');
  if (!rewrite) return;
  // opencode saves the very object that the tool is given, so it must have done that first.
  await Promise.race([call.saved, instance.engine.sleep(SAVED_WITHIN_MS)]);
  call.restore(args, rewrite.value);
}

/** Masks a result, and adds what the model is to be told. */
export async function onToolResult(
  conversation: Conversation,
  { tool, callID, args }: ToolCall & { args: Fields },
  result: ToolResult,
): Promise<void> {
  const { input = args, wasRestored } = conversation.calls.get(callID);
  conversation.calls.end(callID);
  // `metadata` is not sent to the model, but it is saved, and repeats the text.
  const { attachments, ...value } = result;
  const isImage = attachments?.some(({ mime }) => mime.startsWith('image/'));
  const effects = await conversation.instance.closed((decide) =>
    decide({
      type: 'tool-result',
      ...toolUse(conversation, tool, callID, input),
      outcome: outcomeOfResult(result.metadata),
      value,
      image: isImage ? {} : undefined,
      context: conversation.context,
    }),
  );
  Object.assign(result, rewritten(value, effects));
  result.metadata = { ...result.metadata, carryon: (wasRestored ? { input } : {}) satisfies Mark };
  const smaller = effectOf(effects, 'image');
  if (smaller) result.attachments = attachments?.map((each) => ({ ...each, ...attachmentOf(smaller) }));

  conversation.keepInjected(effects);
  // In code mode a call has its script's id and a number, and its result is data that may never reach the model.
  if (conversation.pending.length === 0 || callID.includes('/')) return;
  const note = asNote(conversation.pending.splice(0).join('\n\n'));
  if (result.content) result.content = [...result.content, { type: 'text', text: note }];
  else result.output += `\n\n${note}`;
}
