import { readFile } from 'node:fs/promises';
import type { CommandHooks, ContextReport, Effect, Env, HookCall, SessionEvent } from '@carryon/core';
import { effectOf, textsOf } from '@carryon/core/client';
import * as z from 'zod';
import { isMeasured, likelyThreshold } from '../context.ts';
import { HOOKS } from '../declarations.ts';
import { hostEvent, hostSession } from '../host/events.ts';
import { backgroundOf, startsOf } from '../subagents.ts';
import { liveActionOf, outcomeOf } from '../tools.ts';
import { lastApiError } from './transcript/last-error.ts';
import { lastContextTokens } from './transcript/last-usage.ts';

/** For clients that run no mods. */
export const commandHooks: CommandHooks<Payload> = {
  declaration: HOOKS,
  parse: (input) => Payload.parse(input),
  decode,
  encode,
  encodeOversize,
};

const text = z.string().optional();
const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: z.string(),
  cwd: z.string(),
  agent_id: text,
  source: text,
  reason: text,
  prompt: text,
  custom_instructions: text.catch(undefined),
  tool_name: text,
  tool_use_id: text,
  background_tasks: z
    .array(z.object({ id: z.string(), type: z.string() }))
    .optional()
    .catch(undefined),
  tool_input: z.unknown().optional(),
  tool_response: z.unknown().optional(),
  error: text,
  model: text.catch(undefined),
  context_window: z.object({ context_window_size: z.number() }).optional().catch(undefined),
});
type Payload = z.infer<typeof Payload>;

async function toolEvent(payload: Payload, tool: string, env: Env): Promise<SessionEvent> {
  const { tool_input: input, agent_id: agent, tool_use_id: call, tool_response: value, error = '' } = payload;
  const use = { session: hostSession(payload, env), tool, input, agent, call, action: liveActionOf(tool, input) };
  if (payload.hook_event_name === 'PreToolUse')
    return { type: 'tool-call', ...use, starts: await startsOf(tool, input, env, (path) => readFile(path, 'utf8')) };
  if (payload.hook_event_name === 'PostToolUse')
    return { type: 'tool-result', ...use, outcome: 'ok', value, background: backgroundOf(value) };
  return { type: 'tool-result', ...use, outcome: outcomeOf(true, error), value: error, final: true };
}

/** Hooks are told the window and no usage, so that comes from the transcript. */
async function contextReport({ context_window, model, transcript_path }: Payload, env: Env): Promise<ContextReport> {
  const window = context_window?.context_window_size;
  return {
    tokens: await lastContextTokens(transcript_path),
    window,
    model,
    likelyThreshold: window && likelyThreshold(window, env),
  };
}

async function decode(payload: Payload, env: Env): Promise<HookCall | undefined> {
  const tool = payload.hook_event_name.includes('ToolUse') && payload.tool_name;
  const event = tool ? await toolEvent(payload, tool, env) : hostEvent(payload, env);
  if (!event) return undefined;
  if (event.type === 'prompt') {
    // What the client submits by itself is wrapped in a tag.
    event.typed = !/^<[a-z-]+[ >]/.test(event.text);
    event.afterError = await lastApiError(payload.transcript_path);
  }
  if (isMeasured(event)) event.context = await contextReport(payload, env);
  return { event, pid: Number(env.CLAUDE_PID) || 'parent', project: env.CLAUDE_PROJECT_DIR };
}

function encode(effects: readonly Effect[], { hook_event_name: hookEventName }: Pick<Payload, 'hook_event_name'>) {
  const denial = effectOf(effects, 'deny');
  const rewrite = effectOf(effects, 'rewrite');
  const additionalContext = textsOf(effects, 'inject').join('\n\n');
  const notice = textsOf(effects, 'notify').join('\n');
  // Blocking a prompt is the only way for a hook to answer it without the model. Blocking a stop starts another turn.
  const reason = denial?.reason ?? effectOf(effects, 'reply')?.text ?? effectOf(effects, 'continue')?.prompt;
  const isCall = hookEventName === 'PreToolUse';
  const isQuestion = hookEventName === 'PermissionRequest';
  const specific = {
    ...(additionalContext && { additionalContext }),
    // With no decision beside it, the client checks permissions on the new input as usual.
    ...(rewrite && { [isCall ? 'updatedInput' : 'updatedToolOutput']: rewrite.value }),
    ...(denial && isCall && { permissionDecision: 'deny', permissionDecisionReason: denial.reason }),
    ...(denial && isQuestion && { decision: { behavior: 'deny', message: denial.reason } }),
  };
  return {
    ...(notice && { systemMessage: `carryon: ${notice}` }),
    ...(reason && !isCall && !isQuestion && { decision: 'block', reason }),
    ...(Object.keys(specific).length > 0 && { hookSpecificOutput: { hookEventName, ...specific } }),
  };
}

/** The client names the event and the tool before anything long. */
function encodeOversize(field: (name: string) => string | undefined, cause: string) {
  const name = field('hook_event_name') ?? '';
  const answer = (effect: Effect) => encode([effect], { hook_event_name: name });
  const reason = `carryon: ${cause} It cannot be checked for secrets, so it was held back.`;
  if (name === 'UserPromptSubmit' || name === 'PreToolUse') return answer({ type: 'deny', reason });
  if (!name.startsWith('PostToolUse')) return undefined;
  // A failure cannot be replaced, and a built-in tool's result only by one of its own shape.
  return name === 'PostToolUse' && field('tool_name')?.startsWith('mcp__')
    ? answer({ type: 'rewrite', value: [{ type: 'text', text: reason }] })
    : answer({ type: 'notify', text: `${cause} What the model got of this result was not masked.` });
}
