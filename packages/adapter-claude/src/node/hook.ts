import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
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
import { backgroundOf, startsOf } from '../subagents.ts';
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

/** Answers one command hook, for clients that run no mods: from its standard input to what it should print. */
export async function answerHook(
  input: string,
  env: Env,
  connect: (hello: Hello) => { dispatch(event: HostEvent): Promise<Effect[]> },
): Promise<string> {
  const payload = Payload.parse(JSON.parse(input));
  const tool = payload.hook_event_name.includes('ToolUse') && payload.tool_name;
  const event = tool ? await toolEvent(payload, tool, env) : hostEvent(payload, env);
  if (!event) return '';
  // What the client submits by itself is wrapped in a tag.
  if (event.type === 'prompt') event.typed = !/^<[a-z-]+[ >]/.test(event.text);
  if (isMeasured(event)) event.context = await contextReport(payload, env);
  const host = {
    ...HOOKS,
    pid: Number(env.CLAUDE_PID) || undefined,
    cwd: env.CLAUDE_PROJECT_DIR ?? payload.cwd,
  };
  const engine = connect({ protocol: PROTOCOL_VERSION, ...host });
  let effects = await engine.dispatch(event);
  for (let wait = effectOf(effects, 'wait'); wait && event.type === 'turn-end'; wait = effectOf(effects, 'wait')) {
    await sleep(wait.ms);
    effects = await engine.dispatch({ ...event, outcome: 'waited' });
  }

  const denial = effectOf(effects, 'deny');
  const rewrite = effectOf(effects, 'rewrite');
  const additionalContext = textsOf(effects, 'inject').join('\n\n');
  const notice = textsOf(effects, 'notify').join('\n');
  // Blocking a prompt is the only way for a hook to answer it without the model. Blocking a stop starts another turn.
  const reason = denial?.reason ?? effectOf(effects, 'reply')?.text ?? effectOf(effects, 'continue')?.prompt;
  const isCall = event.type === 'tool-call';
  const isQuestion = event.type === 'question';
  const specific = {
    ...(additionalContext && { additionalContext }),
    // With no decision beside it, the client checks permissions on the new input as usual.
    ...(rewrite && { [isCall ? 'updatedInput' : 'updatedToolOutput']: rewrite.value }),
    ...(denial && isCall && { permissionDecision: 'deny', permissionDecisionReason: denial.reason }),
    ...(denial && isQuestion && { decision: { behavior: 'deny', message: denial.reason } }),
  };
  return JSON.stringify({
    ...(notice && { systemMessage: `carryon: ${notice}` }),
    ...(reason && !isCall && !isQuestion && { decision: 'block', reason }),
    ...(Object.keys(specific).length > 0 && {
      hookSpecificOutput: { hookEventName: payload.hook_event_name, ...specific },
    }),
  });
}
