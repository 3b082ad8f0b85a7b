import { dynamicTool, type Tool, type ToolSet } from 'ai';
import type { Carryon } from '../api/carryon.ts';
import { type Channel, OWN_PREFIX } from './channel.ts';
import type { Conversation } from './conversation.ts';
import type { Call } from './types.ts';

type Execute = NonNullable<Tool['execute']>;

const AsyncGeneratorFunction = async function* () {}.constructor;

const isAsyncIterable = (value: unknown): value is AsyncIterable<unknown> => Symbol.asyncIterator in Object(value);

/** What the SDK sends the model for a tool's output, or for what it threw. */
const asSent = (value: unknown): unknown =>
  value instanceof Error ? String(value) : JSON.parse(JSON.stringify(value) ?? 'null');

/**
 * The same tools, which now get real values in place of placeholders, or are not run. What they return reaches the
 * caller as it is, and is masked on its way to the model.
 */
export function guardedTools<Tools extends ToolSet>(tools: Tools, channel: Channel, conversation: Conversation): Tools {
  async function* run(call: Call, execute: (input: unknown) => unknown) {
    await conversation.calling(call);
    const { input, refusal } = await channel.admit(call);
    if (refusal !== undefined) {
      await conversation.result(call, 'denied', refusal);
      throw new Error(refusal);
    }
    let output: unknown;
    try {
      const given = await execute(input);
      for await (output of isAsyncIterable(given) ? given : [given]) yield output;
    } catch (error) {
      await conversation.result(call, 'error', asSent(error));
      throw error;
    }
    await conversation.result(call, 'ok', asSent(output));
  }

  const guarded = Object.entries(tools).map(([name, tool]) => {
    const own = tool.execute as Execute | undefined;
    if (!own) return [name, tool];
    const streaming = (...[input, options]: Parameters<Execute>) =>
      run({ id: options.toolCallId, tool: name, input }, (admitted) => own.call(tool, admitted, options));
    // The SDK takes each value of an iterable for a preliminary result, so a plain tool must not become one.
    const plain: Execute = async (input, options) => {
      let output: unknown;
      for await (output of streaming(input, options));
      return output;
    };
    return [name, { ...tool, execute: own instanceof AsyncGeneratorFunction ? streaming : plain }];
  });
  return Object.fromEntries(guarded);
}

/** carryon's tools that look into past sessions. */
export async function searchTools(carryon: Carryon, channel: Channel): Promise<ToolSet> {
  const tools = (await carryon.tools.list())
    .filter(({ readOnly }) => readOnly)
    .map(({ name, description, input: inputSchema }) => [
      OWN_PREFIX + name,
      dynamicTool({ description, inputSchema, execute: (input) => channel.runTool(name, input) }),
    ]);
  return Object.fromEntries(tools);
}
