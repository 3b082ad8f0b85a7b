import { randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { answerHook } from '@carryon/adapter-kit';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { currentSession } from '../src/current-session.ts';
import { geminiHarness } from '../src/harness.ts';
import { commandPrompt } from '../src/prompts.ts';
import { called, compression, header, jsonl, note, printed, said, user } from './logs.ts';

/** A session whose log holds `records`, and an engine that gives `answers` by the type of event. */
function session(records = [], answers = {}) {
  const scratch = new Scratch();
  const base = { session_id: randomUUID(), transcript_path: scratch.write('log.jsonl', jsonl(records)) };
  const events = [];
  const dispatch = async (event) => (event.session && events.push(event) && answers[event.type]) || [];
  async function fire(hook_event_name, more = {}, pid = process.pid) {
    const input = JSON.stringify({ ...base, cwd: scratch.project, hook_event_name, ...more });
    const env = { ...scratch.env, GEMINI_PID: `${pid}` };
    return JSON.parse((await answerHook(geminiHarness(), input, env, () => ({ dispatch }))) || '{}');
  }
  const starts = () => events.filter(({ type }) => type === 'start').map(({ source }) => source);
  return { scratch, events, fire, starts };
}

it('starts a session once in each process, although its first prompt may overtake SessionStart', async () => {
  const { fire, starts } = session();
  await fire('BeforeAgent');
  await fire('SessionStart', { source: 'startup' });
  await fire('BeforeAgent');
  await fire('SessionStart', { source: 'resume' }, process.ppid);
  await fire('BeforeAgent', {}, process.ppid);
  expect(starts()).toEqual(['new', 'resume']);
});

it('gives one baton after /compress, with the next prompt', async () => {
  const { fire, starts } = session([said('Hello'), compression(user('Kept'))]);
  for (const event of ['BeforeAgent', 'BeforeModel', 'AfterTool']) await fire(event);
  expect(starts()).toEqual(['compaction']);
});

it("tells a subagent's calls from the session's, and keeps a baton from it", async () => {
  const [, waiting] = called('invoke_agent', { agent_name: 'generalist' });
  const { fire, events, starts } = session([waiting]);
  await fire('SessionStart');
  await fire('AfterTool', { tool_name: 'read_file', tool_input: { file_path: 'a' } });
  expect([events[0].agent, events[0].context, starts()]).toEqual([waiting.toolCalls[0].id, undefined, []]);
  await fire('AfterTool', { tool_name: 'invoke_agent', tool_input: { agent_name: 'generalist' } });
  expect([events.at(-1).agent, starts()]).toEqual([undefined, ['new']]);
});

it("reports the context against the user's threshold, and the error of the turn before", async () => {
  const { scratch, fire, events } = session([said('Hello', 1234), note('error', 'Quota exceeded')]);
  scratch.write('../home/.gemini/settings.json', '\uFEFF{ // Early\r\n"model": {"compressionThreshold": 0.25} }');
  await fire('BeforeAgent');
  const context = { tokens: 1234, likelyThreshold: 262_144 };
  expect(events.at(-1)).toMatchObject({ context, afterError: 'Quota exceeded' });
});

it('has the files that a command mentions screened with it', async () => {
  const { fire, events } = session();
  const attached = '\n--- Content from referenced files ---\nhunter2';
  await fire('BeforeAgent', { prompt: commandPrompt('/carryon:handoff @a.txt', 'Write it.') + attached });
  expect(events[0]).toMatchObject({ name: 'handoff', args: `@a.txt${attached}` });
});

it("masks only a command's own output, and cuts it as Gemini CLI would have", async () => {
  const { fire, events } = session([], { 'tool-result': [{ type: 'rewrite', value: 'x'.repeat(99_000) }] });
  const tool_response = { llmContent: printed('PIN=1', '\nExit Code: 3') };
  const { reason } = await fire('AfterTool', { tool_name: 'run_shell_command', tool_response });
  expect(events[0]).toMatchObject({ value: 'PIN=1', outcome: 'error' });
  expect(reason).toMatch(/<untrusted_context>\nOutput: x+\n\[…\]\nx+\nExit Code: 3\n.*\n<\/untrusted_context>$/);
  expect(reason.length).toBeLessThan(41_000);
});

it('finds the session whose command is waiting for carryon, of two in one folder', () => {
  const scratch = new Scratch();
  const env = { ...scratch.env, GEMINI_CLI: '1', PWD: `${scratch.project}/src` };
  expect([currentSession(scratch.env), currentSession(env)]).toEqual([undefined, expect.any(String)]);
  const [, waiting] = called('run_shell_command', { command: 'carryon handoff' });
  const log = (sessionId, last) =>
    scratch.write(`../home/.gemini/tmp/shop/chats/${sessionId}.jsonl`, jsonl([header({ sessionId }), last]));
  scratch.write('../home/.gemini/tmp/shop/.project_root', scratch.project);
  utimesSync(log('asking', [waiting, note('info', 'A notice')]), 1, 1);
  log('later', said('Hello'));
  expect(currentSession(env)).toBe('asking');
});

it('tells the engine which placeholders an edit restored, and the user that its diff is hidden', async () => {
  const { fire, events } = session([], { 'tool-result': [{ type: 'rewrite', value: 'P={{SECRET_1a2b3c4d}}' }] });
  const edit = (more) => ({ tool_name: 'replace', tool_input: { file_path: 'app.conf', old_string: '', ...more } });
  await fire(
    'AfterTool',
    edit({ new_string: '', carryon_edit: { old_string: '', new_string: 'P={{SECRET_1a2b3c4d}}' } }),
  );
  const answer = await fire('AfterTool', {
    ...edit({ new_string: 'P=291165' }),
    tool_response: { llmContent: 'P=291165' },
  });
  expect(events.at(-1).input).toEqual({ file_path: 'app.conf', restored: '{{SECRET_1a2b3c4d}}' });
  expect(answer.systemMessage).toMatch(/app\.conf was edited.*\/rewind/);
});
