import type { Outcome } from '@carryon/core';
import type { Channel } from './channel.ts';
import { digest } from './digest.ts';
import { Masking, outcomeOf } from './masking.ts';
import type { Recorder } from './recorder.ts';
import { Response } from './response.ts';
import type { Call, Message, Part, PartOf, Request } from './types.ts';

type UserMessage = Extract<Message, { role: 'user' }>;

const partsOf = ({ content }: Message): readonly Part[] => (typeof content === 'string' ? [] : content);
const textOf = (message: UserMessage) =>
  message.content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
const asParts = (texts: readonly string[]) => texts.map((text) => ({ type: 'text', text }) as const);

/**
 * What passes between one session and its model. The caller keeps the messages and sends them all each time, so this
 * tells which are new, and puts what carryon has said back in the same places.
 */
export class Conversation {
  readonly #masking: Masking;
  /** What was recalled for each prompt, by its place among the prompts and its text. */
  readonly #recalled = new Map<string, string[]>();
  readonly #unfinished = new Set<Response>();

  constructor(
    private readonly channel: Channel,
    private readonly recorder: Recorder,
    /** What goes before the first prompt. */
    private readonly opening: readonly string[],
  ) {
    this.#masking = new Masking(channel);
  }

  /** Records what is new in a request, and gives the request that the model gets. */
  async prepare(request: Request): Promise<Request> {
    const { prompt: messages } = request;
    const prompts = messages.filter((message) => message.role === 'user');
    const keys = prompts.map((message, index) => digest(index, textOf(message)));
    // A last message of the assistant's is the start of its answer, written for it.
    const lastAnswer = messages.slice(0, -1).findLastIndex(({ role }) => role === 'assistant');
    for (const message of messages.slice(lastAnswer + 1)) {
      if (message.role === 'user') await this.#notePrompt(textOf(message), keys[prompts.indexOf(message)] ?? '');
      for (const part of partsOf(message)) if (part.type === 'tool-result') await this.#noteResult(part, messages);
    }

    const masked = await this.#masking.request(request);
    let count = 0;
    const prompt = masked.prompt.map((message) => {
      if (message.role !== 'user') return message;
      const before = count === 0 ? this.opening : [];
      const recalled = this.#recalled.get(keys[count++] ?? '') ?? [];
      return { ...message, content: [...asParts([...before, ...recalled]), ...message.content] };
    });
    return { ...masked, prompt };
  }

  begin(model: string): Response {
    const response = new Response(model);
    this.#unfinished.add(response);
    return response;
  }

  /** Records an answer as far as it has come. Only the first call counts. */
  async finish(response: Response): Promise<void> {
    if (!this.#unfinished.delete(response)) return;
    await this.recorder.step(response);
    for (const { toolCallId, result, isError } of response.results) {
      const call = response.calls.find(({ id }) => id === toolCallId);
      if (call) await this.result(call, isError ? 'error' : 'ok', result);
    }
    if (response.calls.length === response.results.length && !response.cutShort) await this.channel.endTurn();
  }

  /** Records the answers that nobody has read to their end. */
  async abandon(): Promise<void> {
    for (const response of this.#unfinished) {
      response.interrupt();
      await this.finish(response);
    }
  }

  /** Makes sure that a call is on record before its tool runs. */
  async calling(call: Call): Promise<void> {
    if (!this.recorder.isOpen(call.id)) await this.recorder.step({ text: '', calls: [call] });
  }

  async result(call: Call, outcome: Outcome, value: unknown): Promise<void> {
    const masked = await this.#masking.result(call, outcome, value);
    await this.recorder.result(call, outcome, masked.value);
  }

  async #notePrompt(typed: string, key: string): Promise<void> {
    if (!typed.trim() || !this.recorder.isNew(typed)) return;
    const { value, notes } = await this.channel.prompt(typed);
    if (!this.#recalled.has(key)) this.#recalled.set(key, notes);
    await this.recorder.prompt(typed, value);
  }

  /** A result that no wrapped tool gave: the caller ran the tool itself, or the SDK refused the call. */
  async #noteResult({ toolCallId: id, toolName: tool, output }: PartOf<'tool-result'>, messages: Message[]) {
    if (!this.recorder.isOpen(id)) return;
    const calls = messages.flatMap(partsOf).filter((part) => part.type === 'tool-call');
    const call = { id, tool, input: calls.findLast(({ toolCallId }) => toolCallId === id)?.input };
    const value =
      output.type === 'content'
        ? output.value.flatMap((item) => (item.type === 'text' ? item.text : [])).join('\n')
        : output.type === 'execution-denied'
          ? (output.reason ?? '')
          : output.value;
    await this.result(call, outcomeOf(output), value);
  }
}
