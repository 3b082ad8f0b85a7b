/** Just enough of Anthropic's Messages API for the examples. It knows nothing of carryon. */
import { TOOLS, type ToolCall } from './tools.ts';

type Block =
  | { type: 'text'; text: string }
  | ({ type: 'tool_use' } & ToolCall)
  | { type: 'tool_result'; tool_use_id: string; content: string; is_error: boolean };

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

const {
  ANTHROPIC_BASE_URL = 'https://api.anthropic.com',
  ANTHROPIC_API_KEY = '',
  MODEL = 'claude-sonnet-4-6',
} = process.env;

export const fromUser = (...texts: string[]): Message => ({
  role: 'user',
  content: texts.filter(Boolean).map((text) => ({ type: 'text', text })),
});

export const resultBlock = ({ id }: ToolCall, content: string, isError: boolean): Block => ({
  type: 'tool_result',
  tool_use_id: id,
  content,
  is_error: isError,
});

/** Adds the model's next message to `messages`, and returns its words and its calls. */
export async function askModel(messages: Message[]): Promise<{ text: string; calls: ToolCall[] }> {
  const response = await fetch(`${ANTHROPIC_BASE_URL}/v1/messages`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', 'anthropic-version': '2023-06-01', 'x-api-key': ANTHROPIC_API_KEY },
    body: JSON.stringify({ model: MODEL, max_tokens: 4096, tools: TOOLS, messages }),
  });
  if (!response.ok) throw new Error(`The model answered ${response.status}: ${await response.text()}`);
  const { content } = (await response.json()) as Message;
  messages.push({ role: 'assistant', content });
  return {
    text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    calls: content.filter((block) => block.type === 'tool_use'),
  };
}
