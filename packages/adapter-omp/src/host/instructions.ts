import type { Message } from './api.ts';

const FIELDS = ['system', 'instructions', 'systemInstruction', 'tools', 'toolConfig'];

/** Where a provider's request holds the system prompt and the tools' descriptions. */
export function instructionsIn(payload: Record<string, unknown>): [holder: object, key: string | number][] {
  // Google's formats have them one level down.
  const holders = [payload, payload.config, payload.request].filter((each) => each instanceof Object);
  const fields = holders.flatMap((holder) =>
    FIELDS.filter((key) => Reflect.get(holder, key)).map((key): [object, string] => [holder, key]),
  );
  // OpenAI's have the system prompt as the first of the messages.
  const messages: Message[] = [payload.messages, payload.input].find(Array.isArray) ?? [];
  const leading = messages.findIndex(({ role }) => role !== 'system' && role !== 'developer');
  return [...fields, ...Array.from({ length: leading }, (_, index): [object, number] => [messages, index])];
}
