import type { Outcome } from '@carryon/core';
import { SentTexts } from '../secrets/sent-texts.ts';
import type { Channel, Screened } from './channel.ts';
import { digest } from './digest.ts';
import type { Call, Message, Part, PartOf, Request, ToolOutput } from './types.ts';

const MEDIA_TYPE = /^(?:image(?!\/svg)|audio|video|application\/pdf)/;

export const outcomeOf = ({ type }: ToolOutput): Outcome =>
  type === 'execution-denied' ? 'denied' : type.startsWith('error') ? 'error' : 'ok';

/** Masks a session's requests. */
export class Masking {
  readonly #masked = new SentTexts();

  constructor(private readonly channel: Channel) {}

  async request(request: Request): Promise<Request> {
    await this.#request(request);
    await this.#masked.settle((value) => this.channel.mask(value));
    return this.#request(request);
  }

  result<Value>(call: Call, outcome: Outcome, value: Value): Promise<Screened<Value>> {
    return this.#once([call, outcome, value], () => this.channel.result(call, outcome, value));
  }

  #once<Value>(identity: unknown[], mask: () => Promise<Screened<Value>>): Promise<Screened<Value>> {
    return this.#masked.get(digest(...identity), mask);
  }

  async #value<Value>(value: Value): Promise<Value> {
    return (await this.#once([value], async () => ({ value: await this.channel.mask(value), notes: [] }))).value;
  }

  async #request(request: Request): Promise<Request> {
    const calls = new Map<string, Call>();
    const prompt = await inOrder(request.prompt, async (message) => {
      if (message.role === 'system') return { ...message, content: await this.#value(message.content) };
      return {
        ...message,
        content: await inOrder<Part>(message.content, (part) => this.#part(part, calls)),
      } as Message;
    });
    const tools =
      request.tools &&
      (await inOrder(request.tools, async (tool) =>
        tool.type === 'function'
          ? { ...tool, ...(await this.#value({ description: tool.description, inputExamples: tool.inputExamples })) }
          : tool,
      ));
    return { ...request, prompt, tools };
  }

  async #part(part: Part, calls: Map<string, Call>): Promise<Part> {
    switch (part.type) {
      case 'text':
        return { ...part, text: await this.#value(part.text) };
      case 'reasoning':
        // A provider refuses reasoning that no longer matches its signature.
        return part.providerOptions ? part : { ...part, text: await this.#value(part.text) };
      case 'file':
        return this.#file(part);
      case 'tool-call':
        calls.set(part.toolCallId, { id: part.toolCallId, tool: part.toolName, input: part.input });
        return { ...part, input: await this.#value(part.input) };
      case 'tool-result': {
        const call = calls.get(part.toolCallId) ?? { id: part.toolCallId, tool: part.toolName, input: {} };
        return { ...part, output: await this.#output(call, part.output) };
      }
      case 'tool-approval-response':
        return { ...part, reason: await this.#value(part.reason) };
      default:
        return part;
    }
  }

  async #output(call: Call, output: ToolOutput): Promise<ToolOutput> {
    if (output.type === 'execution-denied') return { ...output, reason: await this.#value(output.reason) };
    if (output.type === 'content') {
      const value = await inOrder(output.value, async (item) => {
        if (item.type !== 'text') return item.type === 'file' ? this.#file(item) : item;
        return { ...item, text: joined(await this.result(call, 'ok', item.text)) };
      });
      return { ...output, value };
    }
    const outcome = outcomeOf(output);
    const screened = await this.result(call, outcome, output.value);
    if (screened.notes.length === 0) return { ...output, value: screened.value } as ToolOutput;
    return { ...output, type: outcome === 'ok' ? 'text' : 'error-text', value: joined(screened) };
  }

  /** An attached text is masked as if a tool had read it, since its name may say that it is a secret file. */
  async #file<File extends Pick<PartOf<'file'>, 'data' | 'mediaType' | 'filename'>>(given: File): Promise<File> {
    const { data, mediaType, filename = 'attachment' } = given;
    const file = given.filename ? { ...given, filename: await this.#value(filename) } : given;
    const mask = async (text: string) =>
      (await this.result({ id: filename, tool: 'readFile', input: { path: filename } }, 'ok', text)).value;
    if (data.type === 'text') return { ...file, data: { ...data, text: await mask(data.text) } };
    if (data.type !== 'data' || MEDIA_TYPE.test(mediaType)) return file;
    const bytes = typeof data.data === 'string' ? Buffer.from(data.data, 'base64') : Buffer.from(data.data);
    if (bytes.includes(0)) return file;
    const text = bytes.toString();
    const masked = await mask(text);
    return masked === text ? file : { ...file, data: { ...data, data: new TextEncoder().encode(masked) } };
  }
}

function joined({ value, notes }: Screened<unknown>): string {
  return [typeof value === 'string' ? value : JSON.stringify(value), ...notes].join('\n\n');
}

async function inOrder<Item>(items: readonly Item[], change: (item: Item) => Promise<Item>): Promise<Item[]> {
  const changed: Item[] = [];
  for (const item of items) changed.push(await change(item));
  return changed;
}
