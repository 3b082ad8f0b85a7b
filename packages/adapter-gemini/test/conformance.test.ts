import { randomUUID } from 'node:crypto';
import { appendFileSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { answerHook } from '@carryon/adapter-kit';
import { EngineClient } from '@carryon/core/client';
import { adapterConformance, readerConformance } from '@carryon/testkit/adapter';
import { afterAll } from 'vitest';
import { HOOKS } from '../src/declarations.ts';
import { geminiHarness } from '../src/harness.ts';
import { commandPrompt } from '../src/prompts.ts';
import { geminiReader } from '../src/sessions/reader.ts';
import { CWD, called, compression, context, header, jsonl, LOG, printed, said, user } from './logs.ts';

const folder = mkdtempSync(join(tmpdir(), 'carryon-gemini-'));
afterAll(() => rmSync(folder, { recursive: true }));

const transcript = join(folder, LOG);
const kept = [user('Now test it.'), said('A test fails.')];
writeFileSync(
  transcript,
  jsonl([
    [header(), context(), user('Add tax to the cart total.')],
    called('write_file', { file_path: `${CWD}/cart.ts`, content: 'tax' }),
    kept[0],
    called('run_shell_command', { command: 'npm test' }, { output: printed('No', '\nExit Code: 1') }),
    kept[1],
    compression(...kept),
    [user('Mend it.'), said('It is mended.')],
  ]),
);

const hook = (hook_event_name, more = {}) => ({ hook_event_name, cwd: folder, ...more });
const tool = (tool_name, tool_input, llmContent) => [
  hook('BeforeTool', { tool_name, tool_input, tool_response: { llmContent } }),
];

/** Does with the adapter's answers what Gemini CLI 0.72 does. A recorded call holds its result, for when it is run. */
async function attach({ engine, toModel, toUser, toTool, clear }) {
  const session_id = randomUUID();
  const transcript_path = join(folder, `${session_id}.jsonl`);
  copyFileSync(transcript, transcript_path);
  const connect = (hello) => ({ dispatch: (event) => new EngineClient(hello).dispatch(engine, event) });
  async function fire(payload) {
    const input = JSON.stringify({ session_id, transcript_path, ...payload });
    const answer = await answerHook(geminiHarness(), input, { HOME: folder, GEMINI_PID: `${process.pid}` }, connect);
    const { systemMessage, reason, hookSpecificOutput } = JSON.parse(answer || '{}');
    toUser(systemMessage);
    return { reason, ...hookSpecificOutput };
  }

  async function call(payload) {
    const { reason, tool_input = payload.tool_input } = await fire({ ...payload, tool_response: undefined });
    if (reason) return toModel(reason);
    const findsNothing = tool_input.old_string === 'There is no such file.';
    if (!findsNothing) toTool(tool_input);
    const tool_response = findsNothing ? { error: { message: 'File not found' } } : payload.tool_response;
    const after = await fire({ ...payload, hook_event_name: 'AfterTool', tool_input, tool_response });
    if (after.tailToolCallRequest) return call({ ...payload, tool_input: after.tailToolCallRequest.args });
    toModel(after.reason ?? [tool_response.llmContent, after.additionalContext]);
  }

  async function play(payload) {
    const { hook_event_name: name, prompt } = payload;
    if (name === 'BeforeTool') return call(payload);
    const { reason, additionalContext, clearContext } = await fire(payload);
    if (name === 'PreCompress') appendFileSync(transcript_path, jsonl(compression()));
    if (name === 'BeforeAgent') return reason ? toUser(reason) : toModel([prompt, additionalContext]);
    if (clearContext) clear();
    if (name === 'AfterAgent' && reason) await play(hook('BeforeAgent', { prompt: reason }));
  }

  return async (payloads) => {
    for (const payload of payloads) await play(payload);
  };
}

adapterConformance({
  declaration: HOOKS,
  attach,
  recordings: {
    start: [hook('SessionStart', { source: 'startup' })],
    prompt: [hook('BeforeAgent', { prompt: '<<TYPED>>' })],
    command: [hook('BeforeAgent', { prompt: commandPrompt('/carryon:status <<TYPED>>', 'Say so.') })],
    tool: tool('replace', { file_path: 'cart.ts', old_string: '', new_string: '<<INPUT>>' }, '<<OUTPUT>>'),
    failure: tool('run_shell_command', { command: 'false' }, printed('<<OUTPUT>>', '\nExit Code: 1')),
    turnEnd: [hook('AfterAgent')],
    compaction: [
      hook('PreCompress', { trigger: 'manual' }),
      hook('BeforeModel', { llm_request: { messages: [{ role: 'user', content: '<state_snapshot>' }] } }),
    ],
    end: [hook('SessionEnd', { reason: 'exit' })],
  },
});

readerConformance({
  reader: geminiReader({}),
  transcript,
  prompts: ['Add tax to the cart total.', 'Now test it.', 'Mend it.'],
  edited: [`${CWD}/cart.ts`],
});
