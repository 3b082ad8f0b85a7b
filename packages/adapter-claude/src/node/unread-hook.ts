/**
 * What to print for a hook whose input is too large to read, and so to mask. `start` is its first bytes: the client
 * names the event and the tool before anything long. Whatever a hook can keep from the model is kept from it, and the
 * session goes on.
 */
export function answerUnreadHook(start: string, cause: string): string {
  const field = (name: string) => new RegExp(`"${name}":\\s*"([^"]*)"`).exec(start)?.[1];
  const hookEventName = field('hook_event_name');
  const reason = `carryon: ${cause} It cannot be checked for secrets, so it was held back.`;
  const specific = (output: object) => JSON.stringify({ hookSpecificOutput: { hookEventName, ...output } });
  switch (hookEventName) {
    case 'UserPromptSubmit':
      return JSON.stringify({ decision: 'block', reason });
    case 'PreToolUse':
      return specific({ permissionDecision: 'deny', permissionDecisionReason: reason });
    case 'PostToolUse':
    case 'PostToolUseFailure':
      // A failure cannot be replaced, and a built-in tool's result only by one of its own shape.
      return hookEventName === 'PostToolUse' && field('tool_name')?.startsWith('mcp__')
        ? specific({ updatedToolOutput: [{ type: 'text', text: reason }] })
        : JSON.stringify({ systemMessage: `carryon: ${cause} What the model got of this result was not masked.` });
    default:
      return '';
  }
}
