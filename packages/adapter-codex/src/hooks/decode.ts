import { resolve } from 'node:path';
import { field, member } from '@carryon/adapter-kit';
import type { Action, Env, HookCall, HostSession, SessionEvent } from '@carryon/core';
import { parsePatch, pathsOf } from '../patch.ts';
import { latestIn } from '../rollout/latest.ts';
import { asTypedElsewhere, commandAction, otherAction } from '../tools.ts';
import type { Payload } from './payload.ts';
import { isOnlyTerminal, proxyOf, roleOf } from './processes.ts';

const SOURCES = { clear: 'clear', resume: 'resume', fork: 'fork', compact: 'compaction' } as const;

/** The installed hook gives Codex's process as `CODEX_PID`, but on Windows, where only a passing shell is in sight. */
export async function decode(payload: Payload, env: Env): Promise<HookCall | undefined> {
  const { session_id: id, transcript_path: transcript, cwd, agent_id: agent, model } = payload;
  const pid = Number(env.CODEX_PID) || undefined;
  const role = roleOf(pid);
  const event = eventOf(payload, { id, transcript: transcript ?? '', cwd, attended: role !== 'headless' });
  if (!event) return undefined;
  const isShared = role === 'server';

  // A session that is not saved is an aside to another, which goes on.
  if (event.type === 'start' && role !== 'headless')
    event.alone = Boolean(transcript) && (isShared ? await isOnlyTerminal(event.session, env) : true);
  if (transcript && ['prompt', 'command', 'tool-result', 'turn-end'].includes(event.type)) {
    const { context, hasFailed } = await latestIn(transcript, payload.tool_use_id);
    if (!agent) event.context = { ...context, model };
    if (event.type === 'tool-result' && hasFailed) event.outcome = 'error';
  }
  return {
    event,
    pid: pid ?? (process.platform === 'win32' ? undefined : 'parent'),
    isShared,
    proxy: proxyOf(pid, env),
  };
}

function eventOf(payload: Payload, session: HostSession): SessionEvent | undefined {
  const { hook_event_name: name, agent_id: agent, tool_response: value } = payload;
  if (name === 'PreToolUse') return { type: 'tool-call', session, ...toolUse(payload) };
  if (name === 'PostToolUse') {
    const outcome = member(value, 'isError') === true ? 'error' : 'ok';
    return { type: 'tool-result', session, ...toolUse(payload), outcome, value };
  }
  if (name === 'PermissionRequest') return { type: 'question', session, text: questionOf(payload) };
  // A subagent's own prompt, compaction or stop is not the session's.
  if (agent) return name === 'SubagentStop' ? { type: 'agent-end', session, id: agent } : undefined;
  switch (name) {
    case 'SessionStart': {
      const source = Object.entries(SOURCES).find(([given]) => given === payload.source)?.[1] ?? 'new';
      return { type: 'start', session, source };
    }
    case 'UserPromptSubmit': {
      const text = payload.prompt ?? '';
      const [, command, args = ''] = /^\/carryon:([\w-]+)(.*)/s.exec(asTypedElsewhere(text)) ?? [];
      return command
        ? { type: 'command', session, name: command, args: args.trim() }
        : { type: 'prompt', session, text, typed: true };
    }
    case 'Stop':
      return { type: 'turn-end', session };
    case 'Interrupt':
      return { type: 'turn-end', session, outcome: 'interrupted' };
    case 'PostModelRequest':
      // A session that is not saved cannot be resumed.
      return payload.error && session.transcript
        ? { type: 'request-failed', session, error: payload.error }
        : undefined;
    case 'PreCompact':
      return { type: 'compacting', session };
    case 'SessionEnd':
      return { type: 'end', session, reason: 'exit' };
    default:
      return undefined;
  }
}

function toolUse(payload: Payload) {
  const { tool_name: tool = '', tool_input: input, tool_use_id: call, agent_id: agent } = payload;
  // Codex calls a patch a command, and the engine would restore secrets in it as in one.
  const isPatch = tool === 'apply_patch';
  return { tool, call, agent, action: actionOf(payload), input: isPatch ? { patch: field(input, 'command') } : input };
}

function actionOf(payload: Payload): Action | undefined {
  const { hook_event_name: name, tool_name: tool = '', tool_input: input, cwd, workspace_cwd = cwd } = payload;
  const command = field(input, 'command') ?? '';
  const pathOf = (path: string) => resolve(workspace_cwd, path);
  if (tool === 'apply_patch') return { type: 'edit', paths: parsePatch(command).files.flatMap(pathsOf).map(pathOf) };
  if (tool !== 'Bash') return otherAction(tool, input);
  // The guards are to see every command as one.
  return name === 'PostToolUse' ? commandAction(command, pathOf) : { type: 'command', command };
}

/** By now a patch holds real secrets, so only its files are named. */
function questionOf(payload: Payload): string {
  const action = actionOf(payload);
  return `${payload.tool_name} ${action?.type === 'edit' ? action.paths.join(', ') : JSON.stringify(payload.tool_input)}`;
}
