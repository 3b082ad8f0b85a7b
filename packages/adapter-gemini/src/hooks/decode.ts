import { field } from '@carryon/adapter-kit';
import { stableId } from '@carryon/adapter-kit/node';
import type { Env, HookCall, HookNotes, HostSession, SessionEvent } from '@carryon/core';
import { isContinuation, typedIn } from '../prompts.ts';
import { hasFailed } from '../results.ts';
import { AGENT, actionOf } from '../tools.ts';
import { isAttended } from './attended.ts';
import { contextOf, type Latest, latestIn } from './latest.ts';
import { type Payload, resultOf } from './payload.ts';
import { inputBeforePostponing, withPlaceholders } from './restoring.ts';
import { Starts } from './starts.ts';

const ATTACHED = /\n--- Content from referenced files ---.*/s;
const READ_ONLY_AGENTS = new Set(['codebase_investigator', 'cli_help']);
/** Tools that do nothing but wait for a person. */
const QUESTIONS = new Set(['ask_user', 'exit_plan_mode']);

/** The installed hook gives Gemini CLI's process as `GEMINI_PID`, but on Windows, where only a passing shell is in sight. */
export async function decode(payload: Payload, env: Env, notes: HookNotes): Promise<HookCall | undefined> {
  const { session_id: id, transcript_path: transcript, cwd } = payload;
  const pid = Number(env.GEMINI_PID) || undefined;
  const latest = await latestIn(transcript);
  const session = { id, transcript, cwd, attended: pid === undefined || isAttended(pid) };
  const event = eventOf(withPlaceholders(payload, notes), session, latest, new Starts(notes, id, pid));
  if (!event) return undefined;
  if (event.type !== 'tool-call' && !('agent' in event && event.agent)) event.context = contextOf(latest, env, cwd);
  return { event, pid: pid ?? (process.platform === 'win32' ? undefined : 'parent') };
}

function eventOf(payload: Payload, session: HostSession, latest: Latest, starts: Starts): SessionEvent | undefined {
  switch (payload.hook_event_name) {
    case 'SessionStart': {
      const { source } = payload;
      starts.ofSession(source === 'clear' || source === 'resume' ? source : 'new');
      return undefined;
    }
    case 'BeforeAgent':
      starts.ofSession(latest.response ? 'resume' : 'new');
      starts.afterCompression(latest.compression);
      return promptEvent(payload.prompt, session, latest);
    case 'BeforeModel':
      // What is added here is in this one request, so the start stays owed, for a copy that lasts.
      return starts.afterCompression(latest.compression) ? { type: 'start', session, source: 'compaction' } : undefined;
    case 'BeforeTool':
    case 'AfterTool':
      return toolEvent(payload, session, latest);
    case 'AfterAgent':
      return { type: 'turn-end', session };
    case 'PreCompress':
      return payload.trigger === 'manual' ? { type: 'compacting', session } : undefined;
    case 'SessionEnd':
      starts.forget();
      return { type: 'end', session, reason: payload.reason === 'clear' ? 'clear' : 'exit' };
    default:
      return undefined;
  }
}

function promptEvent(text: string, session: HostSession, { error }: Latest): SessionEvent {
  const [, name, args = ''] = /^\/carryon:([\w-]+)(.*)/s.exec(typedIn(text)) ?? [];
  if (!name) return { type: 'prompt', session, text, typed: !isContinuation(text), afterError: error };
  // The files that it mentions follow the expansion, and must be screened with it.
  const attached = ATTACHED.exec(text)?.[0] ?? '';
  return { type: 'command', session, name, args: args.replace(ATTACHED, '').trim() + attached };
}

function toolEvent(payload: Payload, session: HostSession, latest: Latest): SessionEvent | undefined {
  const { hook_event_name: name, tool_name: tool, tool_response: response, cwd } = payload;
  const postponed = inputBeforePostponing(payload);
  const input = postponed ?? payload.tool_input;
  const action = actionOf(tool, input, cwd, payload.mcp_context?.server_name);
  // Hooks are given no id for a call, and only one that starts a subagent needs any.
  const call = action?.type === 'agent' ? stableId(action.name, action.task) : undefined;
  const use = { session, tool, input, action, call, agent: subagentOf(payload, latest) };

  if (name === 'AfterTool' && !postponed) {
    // Gemini CLI asks the user, and runs the command again.
    if (response?.error?.type === 'sandbox_expansion_required') return undefined;
    const { output, after } = resultOf(payload);
    return {
      type: 'tool-result',
      ...use,
      outcome: response?.error || hasFailed(after) ? 'error' : 'ok',
      value: output,
    };
  }
  if (QUESTIONS.has(tool)) return { type: 'question', session, text: `${tool} ${JSON.stringify(input)}` };
  if (action?.type !== 'agent') return { type: 'tool-call', ...use };
  const agents = [{ name: action.name, readOnly: READ_ONLY_AGENTS.has(action.name), isolated: false }];
  return { type: 'tool-call', ...use, starts: { agents, howToIsolate: 'Give the work to a single subagent.' } };
}

/** A subagent's calls are not marked. They are those that the model did not make, while it waits for a subagent. */
function subagentOf({ tool_name: tool, tool_input: input }: Payload, { response }: Latest): string | undefined {
  const calls = response?.toolCalls ?? [];
  const isSame = (args: unknown) => ['file_path', 'command'].every((name) => field(args, name) === field(input, name));
  if (calls.some(({ name, args }) => name === tool && isSame(args))) return undefined;
  return calls.find(({ name, status }) => name === AGENT && status === 'scheduled')?.id;
}
