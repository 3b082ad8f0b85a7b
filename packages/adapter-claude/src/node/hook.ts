import {
  type ContextReport,
  type Effect,
  type Hello,
  type HostEvent,
  PROTOCOL_VERSION,
  type SessionEvent,
} from '@carryon/core';
import { effectOf, textsOf } from '@carryon/core/client';
import * as z from 'zod';
import { isMeasured, likelyThreshold } from '../context.ts';
import { HOOKS } from '../declarations.ts';
import { type Env, hostEvent, hostSession } from '../host/events.ts';
import { liveActionOf, outcomeOf } from '../tools.ts';
import { lastContextTokens } from './transcript/last-usage.ts';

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
  tool_name: text,
  tool_input: z.unknown().optional(),
  tool_response: z.unknown().optional(),
  error: text,
  model: text.catch(undefined),
  context_window: z.object({ context_window_size: z.number() }).optional().catch(undefined),
});
type Payload = z.infer<typeof Payload>;

function toolEvent(payload: Payload, tool: string, env: Env): SessionEvent {
  const { tool_input: input, agent_id: agent, error = '' } = payload;
  const use = { session: hostSession(payload, env), tool, input, agent, action: liveActionOf(tool, input) };
  if (payload.hook_event_name === 'PreToolUse') return { type: 'tool-call', ...use };
  if (payload.hook_event_name === 'PostToolUse')
    return { type: 'tool-result', ...use, outcome: 'ok', value: payload.tool_response };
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

/** Answers one command hook, for clients that run no mods: from its standard input to what it should print. */
export async function answerHook(
  input: string,
  env: Env,
  connect: (hello: Hello) => { dispatch(event: HostEvent): Promise<Effect[]> },
): Promise<string> {
  const payload = Payload.parse(JSON.parse(input));
  const event = payload.tool_name ? toolEvent(payload, payload.tool_name, env) : hostEvent(payload, env);
  if (!event) return '';
  if (isMeasured(event)) event.context = await contextReport(payload, env);
  const host = {
    ...HOOKS,
    pid: Number(env.CLAUDE_PID) || undefined,
    cwd: env.CLAUDE_PROJECT_DIR ?? payload.cwd,
  };
  const effects = await connect({ protocol: PROTOCOL_VERSION, ...host }).dispatch(event);

  const [denial, rewrite] = [effectOf(effects, 'deny'), effectOf(effects, 'rewrite')];
  const [additionalContext, notice] = [textsOf(effects, 'inject').join('\n\n'), textsOf(effects, 'notify').join('\n')];
  // Blocking a prompt is the only way for a hook to answer it without the model.
  const reason = denial?.reason ?? effectOf(effects, 'reply')?.text;
  const isCall = event.type === 'tool-call';
  const specific = {
    ...(additionalContext && { additionalContext }),
    // With no decision beside it, the client checks permissions on the new input as usual.
    ...(rewrite && { [isCall ? 'updatedInput' : 'updatedToolOutput']: rewrite.value }),
    ...(denial && isCall && { permissionDecision: 'deny', permissionDecisionReason: denial.reason }),
  };
  return JSON.stringify({
    ...(notice && { systemMessage: `carryon: ${notice}` }),
    ...(reason && !isCall && { decision: 'block', reason }),
    ...(Object.keys(specific).length > 0 && {
      hookSpecificOutput: { hookEventName: payload.hook_event_name, ...specific },
    }),
  });
}
