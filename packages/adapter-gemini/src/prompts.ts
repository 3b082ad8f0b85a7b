/** Gemini CLI gives hooks, and saves, every message to the model as the user's. These marks tell carryon's from theirs. */

const COMMAND = /^<carryon-command>(.*?)<\/carryon-command>/s;
const CONTINUATION = '[carryon] ';

/** What a custom command expands to. A message that began with its slash would be dropped on resume. */
export const commandPrompt = (typed: string, instructions: string) =>
  `<carryon-command>${typed}</carryon-command>\n\n${instructions}`;

/** What the user typed, given a message that may be a command's expansion, or follow what a start's hook added. */
export function typedIn(message: string): string {
  const own = message.replace(/^<hook_context>.*?<\/hook_context>\s*/s, '');
  return COMMAND.exec(own)?.[1]?.trim() ?? own;
}

export const continuation = (prompt: string) => CONTINUATION + prompt;
export const isContinuation = (message: string) => message.startsWith(CONTINUATION);

/** As Gemini CLI wraps what a hook adds, for where it would not. */
export const hookContext = (text: string) => `\n\n<hook_context>${text}</hook_context>`;
export const withoutHookContext = (text: string) => text.replace(/\n\n<hook_context>.*<\/hook_context>$/s, '');
