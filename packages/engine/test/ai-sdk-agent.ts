import { readFile, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { sqliteFiles } from '@carryon/backend-sqlite';
import { generateText, isStepCount, streamText, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { onTestFinished } from 'vitest';
import * as z from 'zod';
import { Scratch } from '../../../test-support/scratch.ts';
import { startSession } from '../src/ai-sdk/index.ts';
import { createCarryon } from '../src/index.ts';

const usage = { inputTokens: { total: 190_000 }, outputTokens: { total: 9 } };

/**
 * A model that gives `steps` in turn, and then "Done.". A step is a text, a `[tool, input]`, or a function from the
 * request's text to either. Like some real ones, it gives every call the same id.
 */
export function scripted(...steps) {
  const requests = [];
  function answer({ prompt }) {
    requests.push(structuredClone(prompt));
    const next = steps.shift() ?? 'Done.';
    const step = typeof next === 'function' ? next(JSON.stringify(prompt)) : next;
    const finishReason = { unified: typeof step === 'string' ? 'stop' : 'tool-calls' };
    const part =
      typeof step === 'string'
        ? { type: 'text', text: step }
        : { type: 'tool-call', toolCallId: 'call_0', toolName: step[0], input: JSON.stringify(step[1] ?? {}) };
    return { part, finishReason };
  }
  const model = new MockLanguageModelV4({
    async doGenerate(request) {
      const { part, finishReason } = answer(request);
      return { content: [part], finishReason, usage, warnings: [] };
    },
    async doStream(request) {
      const { part, finishReason } = answer(request);
      const parts = part.type === 'text' ? textParts(part.text) : [part];
      return { stream: ReadableStream.from([...parts, { type: 'finish', finishReason, usage }]) };
    },
  });
  return Object.assign(model, { requests, sent: () => JSON.stringify(requests) });
}

export const textParts = (text) => [
  { type: 'text-start', id: 't' },
  ...text.split(/(?<= )/).map((delta) => ({ type: 'text-delta', id: 't', delta })),
  { type: 'text-end', id: 't' },
];

export const WAYS = {
  generateText: (options) => generateText({ stopWhen: isStepCount(9), ...options }),
  async streamText(options) {
    const result = streamText({ stopWhen: isStepCount(9), ...options });
    await result.consumeStream();
    return { text: await result.text, responseMessages: await result.responseMessages };
  },
};

export const toolThat = (execute) => tool({ inputSchema: z.looseObject({}), execute });

/** A project, a carryon for it, and an agent's file tools. */
export function setUp(options = {}) {
  const scratch = new Scratch().initRepository();
  const open = () => {
    const { carryonHome: home, project: cwd, env } = scratch;
    const carryon = createCarryon({ home, cwd, env, store: sqliteFiles, ...options });
    onTestFinished(() => carryon.close());
    return carryon;
  };
  const carryon = open();
  const notices = [];
  const at = (path) => resolve(scratch.project, path);
  const tools = {
    readFile: toolThat(async ({ path }) => ({ path, data: await readFile(at(path), 'utf8') })),
    writeFile: toolThat(({ path, content }) => writeFile(at(path), content)),
  };
  const start = (more = {}, from = carryon) => startSession(from, { onNotice: (text) => notices.push(text), ...more });
  const archived = async ({ id }) => (await carryon.history.archive()).store.events(id, { limit: 99 });
  return { scratch, carryon, open, tools, notices, start, archived, onDisk: (path) => readFile(at(path), 'utf8') };
}
