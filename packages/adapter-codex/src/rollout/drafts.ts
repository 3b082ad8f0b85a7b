/** What each kind of record says. Most things are recorded twice, and only one of the two is read. */
import { unescape as percentDecoded } from 'node:querystring';
import { field, member } from '@carryon/adapter-kit';
import type { Draft } from '@carryon/core';
import { partsOf } from '../tools.ts';
import { type Calls, execution, modelCall, modelOutput } from './calls.ts';
import { agentMessage, decisionsIn, newsIn, promptIn, reportIn } from './messages.ts';
import { type Ending, outcomeOfExit } from './outputs.ts';
import { parseJson, type RolloutRecord } from './records.ts';
import { usesOf, usesOfChanges } from './uses.ts';

export interface Surroundings {
  calls: Calls;
  cwd: string | undefined;
  /** The record's identity, for what has none of its own. */
  key: string;
  /** The input of an earlier call of the model's. */
  inputOf(id: string): Promise<unknown>;
}

/** Kinds that repeat another record, or say nothing of the work. Those of the turn and its tokens are read elsewhere. */
const PASSED_OVER = new Set(
  `session_meta turn_context world_state state token_usage_record inter_agent_communication inter_agent_communication_metadata
  reasoning configuration_update additional_tools ghost_snapshot compaction compaction_summary context_compaction
  tool_search_call tool_search_output image_generation_call task_started turn_started token_count thread_rolled_back
  thread_settings_applied thread_name_updated thread_goal_updated agent_reasoning agent_reasoning_raw_content
  context_compacted entered_review_mode exited_review_mode undo_completed web_search_end image_generation_end
  view_image_tool_call guardian_assessment sub_agent_activity dynamic_tool_call_request dynamic_tool_call_response
  collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end collab_resume_end
  Reasoning ContextCompaction HookPrompt SubAgentActivity CollabAgentToolCall DynamicToolCall WebSearch ImageView
  ImageGeneration EnteredReviewMode ExitedReviewMode Extension`.split(/\s+/),
);
const SUMMARY_PREFACE = /^Another language model started to solve this problem.*\n/;

const passedOver = (kind = '') => (PASSED_OVER.has(kind) ? [] : undefined);

/** Undefined for a kind of record that is not known. */
export async function draftsOf(record: RolloutRecord, around: Surroundings): Promise<Draft[] | undefined> {
  const { type, payload } = record;
  if (type === 'response_item') return responseItem(record, around);
  if (type === 'event_msg')
    return event(field(payload, 'type') === 'item_completed' ? member(payload, 'item') : payload, around);
  if (type !== 'compacted') return passedOver(type);
  const text = field(payload, 'message')?.replace(SUMMARY_PREFACE, '');
  return [{ kind: 'compaction' }, ...(text ? [{ kind: 'notice', topic: 'summary', text } as const] : [])];
}

export function inputIn(call: unknown): unknown {
  const json = field(call, 'arguments');
  return json ? (parseJson(json) ?? json) : (member(call, 'input') ?? member(call, 'action'));
}

/** What the model was sent, and what it answered. */
async function responseItem({ payload, isBare }: RolloutRecord, around: Surroundings): Promise<Draft[] | undefined> {
  const { calls, cwd, key, inputOf } = around;
  const type = field(payload, 'type');
  const id = field(payload, 'call_id') ?? key;
  const parts = partsOf(member(payload, 'content'));
  switch (type) {
    case 'message': {
      const role = field(payload, 'role');
      if (role === 'user') return parts.flatMap((part) => (isBare ? promptIn(part) : newsIn(part, key)));
      return isBare && role === 'assistant' ? reply(parts.join('\n')) : [];
    }
    case 'agent_message':
      return agentMessage(field(payload, 'author') ?? '', parts.join('\n'));
    case 'function_call':
    case 'custom_tool_call':
    case 'local_shell_call': {
      const [name = 'local_shell', namespace] = [field(payload, 'name'), field(payload, 'namespace')];
      const tool = namespace?.startsWith('mcp__') ? `${namespace.replace(/__$/, '')}__${name}` : name;
      return modelCall(calls, id, tool, inputIn(payload), cwd);
    }
    case 'function_call_output':
    case 'custom_tool_call_output': {
      const tool = calls.open.find(({ owner }) => owner === id)?.tool;
      const output = member(payload, 'output');
      const json = () => parseJson(partsOf(output).join(''));
      const results = await modelOutput(calls, id, output, async (call) => String((await inputOf(call)) ?? ''));
      if (tool === 'request_user_input') return [...results, ...decisionsIn(await inputOf(id), json())];
      const statuses = tool === 'wait_agent' || tool === 'wait' ? Object.entries(Object(member(json(), 'status'))) : [];
      return [...results, ...statuses.flatMap(([agent, status]) => reportIn(agent, status))];
    }
    case 'web_search_call':
      return execution(calls, key, [{ tool: 'web_search', input: inputIn(payload) }], { outcome: 'ok', text: '' });
    default:
      return passedOver(type);
  }
}

/** What Codex showed the user: an item in a paginated rollout, or the same as an event in a legacy one. */
function event(payload: unknown, { calls, cwd, key }: Surroundings): Draft[] | undefined {
  const type = field(payload, 'type');
  const id = field(payload, 'call_id') ?? field(payload, 'id') ?? key;
  const message = () => partsOf(member(payload, 'message') ?? member(payload, 'content')).join('\n');
  switch (type) {
    case 'user_message':
    case 'UserMessage':
      return promptIn(message());
    case 'agent_message':
    case 'AgentMessage':
      return reply(message());
    case 'Plan':
      return [{ kind: 'plan', text: field(payload, 'text') ?? '', status: 'proposed' }];
    case 'exec_command_end':
    case 'CommandExecution': {
      // The user's own is read from the message that tells the model of it, and a poll repeats its command.
      if (/^(?:user_shell|unified_exec_interaction)$/.test(field(payload, 'source') ?? '')) return [];
      const workdir = field(payload, 'cwd');
      const input = { cmd: member(payload, 'command'), workdir: workdir && folderOf(workdir) };
      const ending = ended(payload, outcomeOfExit(field(payload, 'exit_code')), field(payload, 'aggregated_output'));
      return execution(calls, id, usesOf('exec_command', input, cwd), ending, field(payload, 'process_id'));
    }
    case 'patch_apply_end':
    case 'FileChange': {
      const hasFailed = member(payload, 'success') === false || field(payload, 'status') === 'failed';
      const ending = ended(payload, hasFailed ? 'error' : 'ok', field(payload, hasFailed ? 'stderr' : 'stdout'));
      return execution(calls, id, usesOfChanges(member(payload, 'changes')), ending);
    }
    case 'mcp_tool_call_end':
    case 'McpToolCall': {
      const call = member(payload, 'invocation') ?? payload;
      const tool = `mcp__${field(call, 'server')}__${field(call, 'tool')}`;
      return execution(calls, id, usesOf(tool, member(call, 'arguments'), cwd), mcpEnding(payload));
    }
    case 'turn_aborted':
      return field(payload, 'reason') === 'interrupted'
        ? [{ kind: 'notice', topic: 'interruption', text: 'The user interrupted the turn.' }]
        : [];
    case 'error':
    case 'task_complete':
    case 'turn_complete': {
      const text = field(member(payload, 'error') ?? payload, 'message') ?? field(payload, 'error');
      return text ? [{ kind: 'notice', topic: 'error', text }] : [];
    }
    default:
      return passedOver(type);
  }
}

const reply = (text: string): Draft[] => (text.trim() ? [{ kind: 'reply', text }] : []);

const folderOf = (cwd: string) =>
  cwd.startsWith('file://') ? percentDecoded(cwd.replace(/^file:\/\/(?:\/(?=[a-z]:))?/i, '')) : cwd;

function ended(payload: unknown, outcome: Ending['outcome'], text = ''): Ending {
  return { outcome: field(payload, 'status') === 'declined' ? 'denied' : outcome, text };
}

function mcpEnding(payload: unknown): Ending {
  const given = member(payload, 'result');
  const result = member(given, 'Ok') ?? given;
  const error = field(given, 'Err') ?? field(member(payload, 'error'), 'message');
  const outcome = error || member(result, 'isError') === true ? 'error' : 'ok';
  return ended(payload, outcome, error ?? partsOf(member(result, 'content')).join('\n'));
}
