import { type Effect, type Hello, type HostEvent, PROTOCOL_VERSION } from '@carryon/core';
import * as z from 'zod';
import { type Env, hostEvent } from '../host/events.ts';

const text = z.string().optional();
const Payload = z.looseObject({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: z.string(),
  cwd: z.string(),
  agent_id: text,
  source: text,
  reason: text,
  prompt: text,
});

/** Answers one command hook, for clients that run no mods: from its standard input to what it should print. */
export async function answerHook(
  input: string,
  env: Env,
  connect: (hello: Hello) => { dispatch(event: HostEvent): Promise<Effect[]> },
): Promise<string> {
  const payload = Payload.parse(JSON.parse(input));
  const event = hostEvent(payload, env);
  if (!event) return '';
  const pid = Number(env.CLAUDE_PID) || undefined;
  const engine = connect({
    protocol: PROTOCOL_VERSION,
    harness: 'claude',
    mode: 'hooks',
    pid,
    effects: ['inject', 'notify'],
  });
  const effects = await engine.dispatch(event);

  const texts = (type: 'inject' | 'notify') =>
    effects.flatMap((effect) => (effect.type === type ? effect.text : [])).join('\n');
  const [additionalContext, notice] = [texts('inject'), texts('notify')];
  return JSON.stringify({
    ...(notice && { systemMessage: `carryon: ${notice}` }),
    ...(additionalContext && { hookSpecificOutput: { hookEventName: payload.hook_event_name, additionalContext } }),
  });
}
