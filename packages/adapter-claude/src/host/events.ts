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
  // A subagent's own compaction or stop is not the session's.
  if (payload.agent_id) return undefined;
  const session = hostSession(payload, env);
  switch (payload.hook_event_name) {
    case 'SessionStart': {
      const source = Object.entries(SOURCES).find(([name]) => name === payload.source)?.[1] ?? 'new';
      return { type: 'start', session, source };
    }
    case 'UserPromptSubmit': {
      const text = payload.prompt ?? '';
      const [, name, args = ''] = /^\/carryon:([\w-]+)(.*)/s.exec(text) ?? [];
      return name ? { type: 'command', session, name, args: args.trim() } : { type: 'prompt', session, text };
    }
    case 'Stop':
      return { type: 'turn-end', session };
    case 'PreCompact':
      return { type: 'compacting', session };
    case 'SessionEnd':
      return { type: 'end', session, reason: payload.reason === 'clear' ? 'clear' : 'exit' };
    default:
      return undefined;
  }
}
