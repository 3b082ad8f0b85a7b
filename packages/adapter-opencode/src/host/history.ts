/**
 * The messages of each request. No hook sees a tool's error, a `!` line's output or what was saved before carryon was
 * installed, so those are masked here, on their way out. It fails closed.
 */
import { asNote, type Decide, masked, type Origin } from '@carryon/adapter-kit/host';
import { rewritten, textsOf } from '@carryon/core/client';
import { attachedPath, markOf } from '../conventions.ts';
import { actionOf, outcomeOfError } from '../tools.ts';
import type { Message, Part, ToolState } from './api.ts';
import type { Conversation } from './conversation.ts';
import { toolUse } from './tool-calls.ts';

/** A text to be masked. Its `id` keeps it apart from an equal one, which may be masked at another time. */
interface Item {
  id: string;
  text: string;
  /** The call that gave it, unless it has been screened as that call's result. */
  from?: Origin;
  /** The id of that call, if it failed. */
  failed?: string;
}

interface Place {
  item: Item;
  put(text: string): void;
}

/** The texts of one message. That of an attached file is the result of reading it. */
export function textsIn(parts: Part[], cwd: string): { part: Part; item: Item }[] {
  return parts.flatMap((part, index) => {
    const { id, type, text, synthetic, metadata } = part;
    if (type !== 'text' || text === undefined) return [];
    const filePath = synthetic && !markOf(metadata) ? attachedPath(parts[index - 1]?.text ?? '') : undefined;
    const input = { filePath };
    const from = filePath ? { tool: 'read', input, action: actionOf('read', input, { cwd }) } : undefined;
    return { part, item: { id, text, from } };
  });
}

export async function maskHistory(conversation: Conversation, messages: Message[]): Promise<void> {
  const places = messages.flatMap(({ parts }): Place[] => [
    ...textsIn(parts, conversation.instance.cwd).map(({ part, item }) => ({
      item,
      put: (text: string) => Object.assign(part, { text }),
    })),
    ...parts.flatMap((part) => (part.state ? placesInCall(conversation, part, part.state) : [])),
  ]);
  const items = places.map(({ item }) => item);
  const safe = await conversation.instance.closed((decide) =>
    conversation.history.map(items, (fresh) => maskedItems(conversation, decide, fresh)),
  );
  for (const [index, { text }] of safe.entries()) if (text !== items[index]?.text) places[index]?.put(text);
}

function placesInCall(conversation: Conversation, part: Part, state: ToolState): Place[] {
  const { id, tool = '', callID = '' } = part;
  const mark = markOf(state.metadata);
  // opencode saves an edit's input again as it runs, with the real values.
  const input = mark?.input ?? conversation.calls.inputOf(part) ?? state.input;
  state.input = input;
  const from = mark ? undefined : { tool, input, action: toolUse(conversation, tool, callID, input).action };
  const { output, error, metadata } = state;
  // Of a command that was interrupted, what it had printed is sent.
  const printed = error !== undefined && typeof metadata?.output === 'string' ? metadata.output : undefined;
  const place = (text: string | undefined, more: Partial<Item>, put: Place['put']) =>
    text === undefined ? [] : [{ item: { id, text, ...more }, put }];
  return [
    ...stringsIn(input).flatMap(({ text, path }) => place(text, {}, (safe) => putAt(state, path, safe))),
    ...place(output, { from }, (safe) => Object.assign(state, { output: safe })),
    ...place(error, { from, failed: callID }, (safe) => Object.assign(state, { error: safe })),
    ...place(printed, { from }, (safe) => Object.assign(state, { metadata: { ...metadata, output: safe } })),
  ];
}

function stringsIn(value: unknown, path: string[] = []): { text: string; path: string[] }[] {
  if (typeof value === 'string') return [{ text: value, path }];
  return Object.entries(value instanceof Object ? value : {}).flatMap(([key, each]) => stringsIn(each, [...path, key]));
}

function putAt(state: ToolState, path: string[], text: string): void {
  state.input = structuredClone(state.input);
  const holder = path.slice(0, -1).reduce<object>((value, key) => Reflect.get(value, key), state.input);
  Reflect.set(holder, path.at(-1) ?? '', text);
}

/** Results come first, since the shield may learn from them what to look for in the rest. */
async function maskedItems(conversation: Conversation, decide: Decide, items: Item[]): Promise<Item[]> {
  const results = new Map<Item, string>();
  for (const item of items.filter(({ from }) => from))
    results.set(
      item,
      (await maskedFailure(conversation, decide, item)) ?? (await masked(decide, item.text, 'message', item.from)),
    );
  const value = items.map((item) => (results.has(item) ? '' : item.text));
  const rest = await masked(decide, value, 'message');
  return items.map((item, index) => ({ ...item, text: results.get(item) ?? rest[index] ?? '' }));
}

/** This is the first that the engine can hear of a call that has just failed. Undefined for any other item. */
async function maskedFailure(conversation: Conversation, decide: Decide, { id, text, from, failed = '' }: Item) {
  const input = conversation.calls.in({ id, callID: failed })?.input;
  if (!from || !input) return undefined;
  conversation.calls.end(failed);
  const use = toolUse(conversation, from.tool, failed, input);
  const effects = await decide({ type: 'tool-result', ...use, outcome: outcomeOfError(text), value: text });
  return [rewritten(text, effects), ...textsOf(effects, 'inject').map(asNote)].join('\n\n');
}
