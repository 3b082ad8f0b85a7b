import type { HostSession, SessionEvent } from '@carryon/core/client';

/** The fields of a hook's payload that carryon reads. A mod gets the same payloads, as its `classic.*` events. */
export interface HookPayload {
  hook_event_name: string;
  session_id: string;
  transcript_path: string;
  cwd: string;
  agent_id?: string;
  source?: string;
  reason?: string;
  prompt?: string;
  custom_instructions?: string | null;
  tool_name?: string;
  tool_input?: unknown;
  last_assistant_message?: string;
  background_tasks?: { id: string; type: string }[];
}

export type Env = Readonly<Record<string, string | undefined>>;

const SOURCES = { startup: 'new', clear: 'clear', resume: 'resume', fork: 'fork', compact: 'compaction' } as const;

export function hostSession(payload: HookPayload, env: Env): HostSession {
  // Older clients say only how they were started.
  const attended = env.CLAUDE_CODE_SESSION_ATTENDED ?? (env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk') ? '0' : '1');
  return { id: payload.session_id, transcript: payload.transcript_path, cwd: payload.cwd, attended: attended !== '0' };
}

/** What a hook's payload means to the engine, if anything. */
export function hostEvent(payload: HookPayload, env: Env): SessionEvent | undefined {
  const session = hostSession(payload, env);
  const { hook_event_name: name, agent_id: agent, tool_name: tool = '', tool_input: input } = payload;
  if (name === 'PermissionRequest') return { type: 'question', session, text: `${tool} ${JSON.stringify(input)}` };
  // A subagent's own compaction or stop is not the session's.
  if (agent) return name === 'SubagentStop' ? { type: 'agent-end', session, id: agent } : undefined;
  switch (name) {
    case 'SessionStart': {
      const source = Object.entries(SOURCES).find(([name]) => name === payload.source)?.[1] ?? 'new';
      return { type: 'start', session, source };
    }
    case 'UserPromptSubmit': {
      const text = payload.prompt ?? '';
      const [, command, args = ''] = /^\/carryon:([\w-]+)(.*)/s.exec(text) ?? [];
      return command
        ? { type: 'command', session, name: command, args: args.trim() }
        : { type: 'prompt', session, text };
    }
    case 'Stop': {
      const background = payload.background_tasks?.flatMap(({ id, type }) => (type === 'subagent' ? id : []));
      return { type: 'turn-end', session, background };
    }
    case 'PreCompact':
      return { type: 'compacting', session, instructions: payload.custom_instructions || undefined };
    case 'SessionEnd':
      return { type: 'end', session, reason: payload.reason === 'clear' ? 'clear' : 'exit' };
    default:
      return undefined;
  }
}
