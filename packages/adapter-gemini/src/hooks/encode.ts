import { isDeepStrictEqual } from 'node:util';
import { field, oweStart } from '@carryon/adapter-kit';
import { clip, type Effect, type HookNotes } from '@carryon/core';
import { effectOf, textsOf } from '@carryon/core/client';
import { continuation, hookContext } from '../prompts.ts';
import { MASKED } from '../results.ts';
import { SHELL } from '../tools.ts';
import { type Payload, resultOf } from './payload.ts';
import { inputBeforePostponing, NOT_RESTORED, postponed } from './restoring.ts';

/** Gemini CLI cuts the output of a command or an MCP tool to this, but not a hook's replacement for it. */
const MOST_OUTPUT_BYTES = 40_000;
const HIDDEN_EDIT = 'was edited. The result held a secret, so no diff is shown, and /rewind will not revert this edit.';
const END_THE_TURN = 'carryon relay: the handoff is written. Call no tool, and reply only with "Relaying."';

interface Answer {
  /** With one, the event is denied. */
  reason?: string;
  /** For the user, where the engine has nothing to warn them of. */
  notice?: string;
  specific?: object;
}

const isRoutine = (effect: Effect) => effect.type === 'notify' && effect.routine;
const relayNote = (session: string) => `relay ${session}`;

export function encode(effects: readonly Effect[], payload: Payload, notes: HookNotes): object {
  const { reason, notice: usual, specific } = answerTo(effects, payload, notes);
  // The start that `BeforeModel` tells of is sent again for a copy that lasts, and the user hears of that one.
  const told = effects.filter((each) => payload.hook_event_name !== 'BeforeModel' || !isRoutine(each));
  const hasWarning = told.some((each) => each.type === 'notify' && !each.routine);
  const notice = [...textsOf(told, 'notify'), ...(usual && !hasWarning ? [usual] : [])].join('\n');
  // Gemini CLI would show the notice in place of the reason for refusing a prompt.
  if (reason && payload.hook_event_name === 'BeforeAgent')
    return { decision: 'deny', reason: notice ? `${reason}\ncarryon: ${notice}` : reason };
  return {
    ...(notice && { systemMessage: `carryon: ${notice}` }),
    ...(reason && { decision: 'deny', reason }),
    ...(specific && { hookSpecificOutput: { hookEventName: payload.hook_event_name, ...specific } }),
  };
}

function answerTo(effects: readonly Effect[], payload: Payload, notes: HookNotes): Answer {
  const added = textsOf(effects, 'inject').join('\n\n');
  const denial = effectOf(effects, 'deny')?.reason;
  const rewrite = effectOf(effects, 'rewrite');
  if (denial) return { reason: denial };
  switch (payload.hook_event_name) {
    case 'BeforeAgent': {
      const relay = effectOf(effects, 'relay');
      // Only the end of a turn can clear the context. A note that is still there is of a turn that was interrupted.
      if (relay) notes.set(relayNote(payload.session_id), relay.prompt);
      else notes.take(relayNote(payload.session_id));
      // Refusing a prompt is the only way to answer it without the model.
      return { reason: effectOf(effects, 'reply')?.text, ...adding(relay ? END_THE_TURN : added) };
    }
    case 'BeforeModel': {
      // Messages go by position, and those that are left out stay as they are. The first holds the summary.
      const [first] = payload.llm_request?.messages ?? [];
      if (!first || !added) return {};
      return { specific: { llm_request: { messages: [{ ...first, content: first.content + hookContext(added) }] } } };
    }
    case 'BeforeTool':
      if (!rewrite || isDeepStrictEqual(rewrite.value, payload.tool_input)) return {};
      return payload.tool_name === 'replace'
        ? { specific: { tool_input: postponed(payload) } }
        : { reason: NOT_RESTORED };
    case 'AfterTool': {
      const input = inputBeforePostponing(payload);
      if (!input) return result(payload, rewrite && String(rewrite.value), added);
      return { specific: { tailToolCallRequest: { name: 'replace', args: rewrite?.value ?? input } } };
    }
    case 'AfterAgent':
      return nextTurn(effects, payload.session_id, notes);
    default:
      return {};
  }
}

const adding = (additionalContext: string): Answer => (additionalContext ? { specific: { additionalContext } } : {});

/** Only a denial can replace a result. Gemini CLI drops what a hook adds to one, or to any other error. */
function result(payload: Payload, masked: string | undefined, added: string): Answer {
  const isError = Boolean(payload.tool_response?.error);
  if (masked === undefined && !(isError && added)) return adding(added);
  const { before, output, after } = resultOf(payload);
  const text = masked ?? output;
  const isCut = payload.tool_name === SHELL || payload.mcp_context;
  const shown = isCut ? clip(text, MOST_OUTPUT_BYTES, '\n[…]\n') : text;
  const isEdit = !isError && ['replace', 'write_file'].includes(payload.tool_name);
  return {
    reason: `${isError ? '' : MASKED}${before}${shown}${after}${added && hookContext(added)}`,
    notice: isEdit ? `${field(payload.tool_input, 'file_path')} ${HIDDEN_EDIT}` : undefined,
  };
}

function nextTurn(effects: readonly Effect[], session: string, notes: HookNotes): Answer {
  const asked = notes.take(relayNote(session));
  const relay = effectOf(effects, 'relay')?.prompt ?? asked;
  if (relay === undefined) {
    const next = effectOf(effects, 'continue');
    return next ? { reason: continuation(next.prompt), notice: 'The next turn follows.' } : {};
  }
  // The session keeps its id, and no hook tells of the new context.
  oweStart(notes, session, 'compaction');
  return {
    reason: continuation(relay),
    notice: 'The work goes on in a fresh context.',
    specific: { clearContext: true },
  };
}

/** Gemini CLI names the event before anything long. */
export function encodeOversize(fieldAtStart: (name: string) => string | undefined, cause: string): object | undefined {
  const canRefuse = ['BeforeAgent', 'BeforeTool', 'AfterTool'].includes(fieldAtStart('hook_event_name') ?? '');
  const reason = `carryon: ${cause} It cannot be checked for secrets, so it was held back.`;
  return canRefuse ? { decision: 'deny', reason } : undefined;
}
