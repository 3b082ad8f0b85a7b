import { field } from '@carryon/adapter-kit';
import type { Effect } from '@carryon/core';
import { effectOf, textsOf } from '@carryon/core/client';
import { whyPatchFails } from '../patch.ts';
import { asTypedInCodex, MASKED } from '../tools.ts';
import type { Payload } from './payload.ts';

/** These are all that Codex lets add to the context. Any other fails if it tries. */
const TAKES_CONTEXT = new Set(['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse']);

export function encode(effects: readonly Effect[], payload: Payload): object {
  const { hook_event_name: hookEventName } = payload;
  const additionalContext = TAKES_CONTEXT.has(hookEventName) && textsOf(effects, 'inject').join('\n\n');
  const notice = asTypedInCodex(textsOf(effects, 'notify').join('\n'));
  const { reason, ...decided } = decisionOn(effects, payload);
  const specific = { ...(additionalContext && { additionalContext }), ...decided };
  return {
    ...(notice && { systemMessage: `carryon: ${notice}` }),
    ...(reason && { decision: 'block', reason }),
    ...(Object.keys(specific).length > 0 && { hookSpecificOutput: { hookEventName, ...specific } }),
  };
}

/** With a `reason`, the event is blocked. The rest is particular to the event. */
function decisionOn(effects: readonly Effect[], payload: Payload): { reason?: string; [field: string]: unknown } {
  const denial = effectOf(effects, 'deny')?.reason;
  const rewrite = effectOf(effects, 'rewrite');
  switch (payload.hook_event_name) {
    case 'PreToolUse':
      if (denial) return refusal(denial);
      return rewrite ? rewrittenCall(rewrite.value, payload) : {};
    case 'PermissionRequest':
      return denial ? { decision: { behavior: 'deny', message: denial } } : {};
    case 'PostToolUse': {
      if (!rewrite) return {};
      const { value } = rewrite;
      return { reason: `${MASKED}\n\n${typeof value === 'string' ? value : JSON.stringify(value)}` };
    }
    case 'UserPromptSubmit':
      // Blocking a prompt is the only way to answer it without the model.
      return { reason: denial ?? asTypedInCodex(effectOf(effects, 'reply')?.text ?? '') };
    case 'Stop':
      return { reason: effectOf(effects, 'continue')?.prompt };
    default:
      return {};
  }
}

const refusal = (reason: string) => ({ permissionDecision: 'deny', permissionDecisionReason: reason });

/** `allow` is required beside a new input, and skips neither approval nor the sandbox. */
function rewrittenCall(input: unknown, { tool_name, cwd, workspace_cwd = cwd }: Payload) {
  if (tool_name !== 'apply_patch') return { permissionDecision: 'allow', updatedInput: input };
  const command = field(input, 'patch') ?? '';
  // Codex's own error would quote the restored lines, and passes no hook.
  const cause = whyPatchFails(command, workspace_cwd);
  return cause
    ? refusal(`carryon: this patch was not applied, as ${cause}. Read the file again, and correct the patch.`)
    : { permissionDecision: 'allow', updatedInput: { command } };
}

/** Codex names the event before anything long. */
export function encodeOversize(fieldAtStart: (name: string) => string | undefined, cause: string): object | undefined {
  const hookEventName = fieldAtStart('hook_event_name');
  const reason = `carryon: ${cause} It cannot be checked for secrets, so it was held back.`;
  if (hookEventName === 'PreToolUse') return { hookSpecificOutput: { hookEventName, ...refusal(reason) } };
  const canBlock = hookEventName === 'UserPromptSubmit' || hookEventName === 'PostToolUse';
  return canBlock ? { decision: 'block', reason } : undefined;
}
