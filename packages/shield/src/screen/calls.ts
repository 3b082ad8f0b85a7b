import { mapValues } from '../json.ts';
import { findPlaceholders, restore } from '../placeholder.ts';
import { PLAIN_VALUE, programsGiven, restoreInCommand } from './shell.ts';
import type { Files, Keeper, ScreenPolicy, ToolCall, ToolUse, Verdict } from './types.ts';

export function placeholdersIn(value: unknown): string[] {
  return findPlaceholders(JSON.stringify(value) ?? '');
}

const deny = (reason: string): Verdict[] => [{ type: 'deny', reason: `carryon: ${reason}` }];

/** carryon's own commands and tools take placeholders as they are. */
function isForCarryon(action: ToolUse, placeholder: string): boolean {
  if (action.type === 'mcp') return /(?:^|_)carryon$/.test(action.server);
  return (
    action.type === 'command' &&
    (programsGiven(action.command, placeholder)?.every((name) => name === 'carryon') ?? false)
  );
}

/** Puts real values back into a call that writes a file, runs a command or code, or goes to an MCP server. */
export function screenCall(
  { input, action }: ToolCall,
  policy: ScreenPolicy,
  keeper: Keeper,
  files?: Files,
): Verdict[] {
  if (!action || !['edit', 'command', 'code', 'mcp'].includes(action.type)) return [];
  // Text that only looks like a placeholder: the file already holds it, or the user has said so.
  const isLiteral = (placeholder: string) =>
    (action.type === 'edit' && action.paths.some((path) => files?.holds(path, placeholder))) ||
    (policy.allow?.includes(placeholder) && keeper.get(placeholder) === undefined);
  const wanted = placeholdersIn(input).filter((each) => !isLiteral(each) && !isForCarryon(action, each));
  if (wanted.length === 0) return [];

  const unknown = wanted.filter((placeholder) => keeper.get(placeholder) === undefined);
  if (unknown.length > 0) {
    return deny(
      `the value behind ${unknown.join(', ')} is not known in this project, so nothing was done. ` +
        'Read the text again for a current placeholder, leave that part as it is, or ask the user to fill it in.',
    );
  }
  if (action.type === 'edit' && placeholdersIn(action.paths).length > 0)
    return deny('a secret cannot be part of a file name.');

  const lookUp = (placeholder: string) => (wanted.includes(placeholder) ? keeper.get(placeholder) : undefined);
  if (action.type === 'command') {
    const command = restoreInCommand(action.command, lookUp);
    if (command === undefined) {
      return deny(
        'that secret has characters that need quoting. Use it in a simple command, with no substitution or here-document.',
      );
    }
    // A tool may also take variables for the command, which need no quoting.
    const value = mapValues(input, (text, name) =>
      name === 'description' ? text : text === action.command ? command : restore(text, lookUp).text,
    );
    return [
      { type: 'rewrite', value },
      ask(wanted, policy, 'this command', (each) => programsGiven(action.command, each)),
    ];
  }
  const rewrite: Verdict = { type: 'rewrite', value: mapValues(input, (text) => restore(text, lookUp).text) };
  if (action.type === 'code') {
    if (wanted.some((placeholder) => !PLAIN_VALUE.test(lookUp(placeholder) ?? '')))
      return deny('that secret has characters that need quoting. Have the code read it from its file or variable.');
    const reason = `carryon: this gives the real value of ${wanted.join(', ')} to code that could send it anywhere.`;
    return [rewrite, { type: 'ask', reason, granted: false }];
  }
  if (action.type !== 'mcp') return [rewrite];
  return [rewrite, ask(wanted, policy, `the MCP server ${action.server}`, () => [`mcp:${action.server}`])];
}

function ask(
  placeholders: string[],
  { grants = [] }: ScreenPolicy,
  receiver: string,
  programsOf: (placeholder: string) => string[] | undefined,
): Verdict {
  const granted = placeholders.every((placeholder) =>
    programsOf(placeholder)?.every((program) =>
      grants.some((grant) => grant.placeholder === placeholder && grant.program === program),
    ),
  );
  const reason = `carryon: this gives the real value of ${placeholders.join(', ')} to ${receiver}, which could send it anywhere.`;
  return {
    type: 'ask',
    reason: granted ? reason : `${reason} For unattended use, the user can run \`carryon shield grant\`.`,
    granted,
  };
}
