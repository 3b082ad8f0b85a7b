import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { answerHook } from '@carryon/adapter-kit';
import { EngineClient } from '@carryon/core/client';
import { adapterConformance, readerConformance } from '@carryon/testkit/adapter';
import { afterAll } from 'vitest';
import { HOOKS } from '../src/declarations.ts';
import { codexHarness } from '../src/harness.ts';
import { codexReader } from '../src/rollout/reader.ts';
import { CWD, call, context, id, item, jsonl, meta, patchOf, printed, prompt, said, tokens } from './rollouts.ts';

const folder = mkdtempSync(join(tmpdir(), 'carryon-codex-'));
afterAll(() => rmSync(folder, { recursive: true }));

const transcript = join(folder, `rollout-2026-04-01T09-00-00-${id(1)}.jsonl`);
const changes = { [`${CWD}/cart.ts`]: { type: 'add', content: 'tax' } };
const command = ['/bin/bash', '-lc', 'npm test'];
writeFileSync(
  transcript,
  jsonl([
    [meta(1), context('gpt-6.3-astra'), ...prompt('Add tax to the cart total.')],
    call('a', 'exec', `await tools.apply_patch(${JSON.stringify(patchOf('*** Add File: cart.ts\n+tax'))})`),
    [item('FileChange', { id: 'exec-1', changes, status: 'completed' }), printed('a', 'completed'), tokens(900)],
    call('b', 'exec', 'text(await tools.exec_command({cmd: "npm test"}))'),
    item('CommandExecution', { id: 'exec-failing', command, status: 'failed', exit_code: 1, aggregated_output: 'No' }),
    [printed('b', 'completed', 'No'), tokens(1000), ...said('A test fails.')],
  ]),
);

const hook = (hook_event_name, more = {}) => ({
  session_id: id(1),
  transcript_path: transcript,
  cwd: CWD,
  hook_event_name,
  ...more,
});
function shell(tool_use_id) {
  const use = { tool_name: 'Bash', tool_input: { command: 'echo <<INPUT>>' }, tool_use_id };
  return [hook('PreToolUse', use), hook('PostToolUse', { ...use, tool_response: '<<OUTPUT>>' })];
}

/** Does with the adapter's answers what Codex 0.177 does. */
async function attach({ engine, toModel, toUser, toTool }) {
  const connect = (hello) => ({ dispatch: (event) => new EngineClient(hello).dispatch(engine, event) });
  return async (payloads) => {
    for (const payload of payloads) {
      const answer = await answerHook(
        codexHarness(),
        JSON.stringify(payload),
        { CODEX_PID: `${process.pid}` },
        connect,
      );
      const { systemMessage, reason, hookSpecificOutput: specific = {} } = JSON.parse(answer);
      toUser(systemMessage);
      toModel(specific.additionalContext);
      if (specific.permissionDecision === 'deny') return toModel(specific.permissionDecisionReason);
      if (payload.hook_event_name === 'PreToolUse')
        toTool(specific.permissionDecision === 'allow' ? specific.updatedInput : payload.tool_input);
      else if (payload.prompt && reason) toUser(reason);
      else toModel(reason ?? payload.prompt ?? payload.tool_response);
    }
  };
}

adapterConformance({
  declaration: HOOKS,
  attach,
  recordings: {
    start: [hook('SessionStart', { source: 'startup' })],
    prompt: [hook('UserPromptSubmit', { prompt: '<<TYPED>>' })],
    command: [hook('UserPromptSubmit', { prompt: '$carryon:status <<TYPED>>' })],
    tool: shell('exec-passing'),
    failure: shell('exec-failing'),
    turnEnd: [hook('Stop')],
    compaction: [hook('PreCompact', { trigger: 'auto' }), hook('SessionStart', { source: 'compact' })],
    end: [hook('SessionEnd', { reason: 'other' })],
  },
});

readerConformance({
  reader: codexReader({}),
  transcript,
  prompts: ['Add tax to the cart total.'],
  edited: [`${CWD}/cart.ts`],
});
