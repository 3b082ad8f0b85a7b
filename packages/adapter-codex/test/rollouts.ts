/** Builds rollouts in the forms that Codex has written. */
import { join } from 'node:path';
import { addSkipped, NONE_SKIPPED } from '@carryon/core';
import { Scratch } from '../../../test-support/scratch.ts';
import { codexReader } from '../src/rollout/reader.ts';

export const CWD = '/home/dev/shop';
/** Ids begin with their time, so a higher number is a later one. */
export const id = (number) => `019d0000-${String(number).padStart(4, '0')}-7000-8000-000000000000`;

const record = (type) => (payload) => ({ type, payload });
export const [event, response, compacted] = ['event_msg', 'response_item', 'compacted'].map(record);
export const meta = (number, more = {}) => record('session_meta')({ id: id(number), cwd: CWD, source: 'cli', ...more });
export const context = (model) => record('turn_context')({ cwd: CWD, model });
export const item = (type, more) => event({ type: 'item_completed', item: { type, id: 'item-1', ...more } });
export const told = (text) => response({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
export const typed = (message) => [told(message), event({ type: 'user_message', message })];
export const prompt = (text) => [told(text), item('UserMessage', { content: [{ type: 'text', text }] })];
export const said = (message) => [
  event({ type: 'agent_message', message }),
  response({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: message }] }),
];
export const call = (call_id, name, input) =>
  response(
    typeof input === 'string'
      ? { type: 'custom_tool_call', call_id, name, input }
      : { type: 'function_call', call_id, name, arguments: JSON.stringify(input) },
  );
export const output = (call_id, text) => response({ type: 'function_call_output', call_id, output: text });
export const printed = (call_id, state, ...texts) =>
  output(
    call_id,
    [`Script ${state}\nWall time 0.1 seconds\nOutput:\n`, ...texts].map((text) => ({ type: 'input_text', text })),
  );
export const chunk = (state, text) => `Chunk ID: 1\nWall time: 0.1 seconds\nProcess ${state}\nOutput:\n${text}`;
export const tokens = (total_tokens) =>
  event({
    type: 'token_count',
    info: { last_token_usage: { total_tokens, output_tokens: 10 }, model_context_window: 258_400 },
  });
export const patchOf = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;

export function jsonl(records, second = 0) {
  const stamped = records.flat().map((each, index) => {
    const timestamp = new Date(Date.UTC(2026, 3, 1, 9, 0, second, index)).toISOString();
    return JSON.stringify('payload' in each ? { timestamp, ordinal: index, ...each } : each);
  });
  return `${stamped.join('\n')}\n`;
}

export class Home extends Scratch {
  readonly codexHome = join(this.home, '.codex');
  #count = 0;

  rollout(name, records, folder = 'sessions/2026/04/01') {
    const second = 10 + this.#count++;
    const path = join(this.codexHome, folder, `rollout-2026-04-01T09-00-${second}-${name}.jsonl`);
    return this.write(path, jsonl(records, second));
  }
}

export async function read(path) {
  const found = { events: [], skipped: NONE_SKIPPED, session: undefined, cursor: undefined };
  for await (const { events, skipped, session, cursor } of codexReader({}).read(path, undefined))
    Object.assign(found, {
      events: [...found.events, ...events],
      skipped: addSkipped(found.skipped, skipped),
      session,
      cursor,
    });
  return found;
}

export const eventsOf = async (...records) => (await read(new Home().rollout(id(1), [meta(1), ...records]))).events;
