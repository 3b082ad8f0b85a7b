import { describeError } from '@carryon/core';
import type { Step } from './recorder.ts';
import type { Call, Content, StreamPart } from './types.ts';

/** One answer of the model, gathered as it comes. */
export class Response implements Step {
  text = '';
  readonly calls: Call[] = [];
  /** Of tools that the provider ran itself. */
  readonly results: Extract<Content, { type: 'tool-result' }>[] = [];
  usage: Step['usage'];
  cutShort: Step['cutShort'];

  constructor(private readonly model: string) {}

  take(part: Content | StreamPart): void {
    if (part.type === 'text-delta') this.text += part.delta;
    else if (part.type === 'text') this.text += this.text ? `\n${part.text}` : part.text;
    else if (part.type === 'text-start' && this.text) this.text += '\n';
    else if (part.type === 'tool-call')
      this.calls.push({ id: part.toolCallId, tool: part.toolName, input: parsed(part.input) });
    else if (part.type === 'tool-result' && !part.preliminary) this.results.push(part);
    else if (part.type === 'error') this.fail(part.error);
    else if (part.type === 'finish') {
      const { inputTokens, outputTokens } = part.usage;
      if (inputTokens.total !== undefined)
        this.usage = { model: this.model, contextTokens: inputTokens.total, outputTokens: outputTokens.total ?? 0 };
    }
  }

  fail(error: unknown): void {
    this.cutShort ??= { topic: 'error', text: describeError(error) };
  }

  interrupt(): void {
    this.cutShort ??= { topic: 'interruption', text: 'The answer was stopped.' };
  }
}

/** A model may give broken JSON, or none for a tool that takes nothing. */
function parsed(input: string): unknown {
  try {
    return JSON.parse(input || '{}');
  } catch {
    return input;
  }
}
