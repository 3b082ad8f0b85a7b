import { findPlaceholders } from '../placeholder.ts';
import { restoreInEdit } from '../restore/edits.ts';
import { restoreInArguments, restoreInCode, restoreInCommand } from '../restore/inputs.ts';
import { Refusal, type Wanted } from '../restore/marked.ts';
import { askFor, programsGiven } from './grants.ts';
import type { Masker } from './masker.ts';
import type { Files, ScreenPolicy, ToolCall, ToolUse, Verdict } from './types.ts';

export function placeholdersIn(value: unknown): string[] {
  return findPlaceholders(JSON.stringify(value) ?? '');
}

export interface CallContext {
  policy: ScreenPolicy;
  masker: Masker;
  files: Files | undefined;
  /** What a file holds, from the disk or else as it was last read. */
  textOf(path: string): string | undefined;
}

/** carryon's own commands and tools take placeholders as they are. */
function isForCarryon(action: ToolUse, placeholder: string): boolean {
  if (action.type === 'mcp') return /(?:^|_)carryon$/.test(action.server);
  return (
    action.type === 'command' &&
    (programsGiven(action.command, placeholder)?.every((name) => name === 'carryon') ?? false)
  );
}

/** Puts real values back into a call that writes a file, runs a command or code, or goes to an MCP server. */
export function screenCall(call: ToolCall, context: CallContext): Verdict[] {
  const { action } = call;
  if (!action || !['edit', 'command', 'code', 'mcp'].includes(action.type)) return [];
  try {
    const wanted = wantedBy(call.input, action, context);
    return wanted.size > 0 ? restoreCall(call, action, wanted, context) : [];
  } catch (error) {
    if (error instanceof Refusal) return [{ type: 'deny', reason: `carryon: ${error.message}` }];
    throw error;
  }
}

function wantedBy(
  input: unknown,
  action: ToolUse,
  { policy, masker, files, textOf }: CallContext,
): Map<string, Wanted> {
  const paths = action.type === 'edit' ? action.paths : [];
  const wanted = new Map<string, Wanted>();
  const unknown: string[] = [];
  for (const placeholder of placeholdersIn(input)) {
    const secret = masker.secretBehind(placeholder);
    // Text that only looks like a placeholder: the file holds it and not its value, or the user has said so.
    const isInFile = paths.some((path) => files?.holds(path, placeholder));
    const isText = secret
      ? isInFile && !paths.some((path) => files?.holds(path, secret.written))
      : isInFile || policy.allow?.includes(placeholder);
    if (isText || isForCarryon(action, placeholder)) continue;
    if (secret && isInFile && !paths.some((path) => textOf(path)?.includes(placeholder)))
      throw new Refusal(`this file holds ${placeholder} both as text and as its real value. Edit around it.`);
    if (secret) wanted.set(placeholder, secret);
    else unknown.push(placeholder);
  }
  if (unknown.length === 0) return wanted;
  const remedy =
    policy.remedies?.allow ??
    `If it is only text that looks like one, the user can let it pass with \`carryon shield allow '${unknown[0]}'\`.`;
  throw new Refusal(
    `the value behind ${unknown.join(', ')} is not known in this project, so nothing was done. ` +
      `Read the text again for a current placeholder, leave that part as it is, or ask the user to fill it in. ${remedy}`.trim(),
  );
}

function restoreCall(
  { tool, input }: ToolCall,
  action: ToolUse,
  wanted: Map<string, Wanted>,
  context: CallContext,
): Verdict[] {
  const { policy, textOf } = context;
  const placeholders = [...wanted.keys()];
  const rewrite = (value: unknown): Verdict => ({ type: 'rewrite', value });
  switch (action.type) {
    case 'edit': {
      if (placeholdersIn(action.paths).length > 0) throw new Refusal('a secret cannot be part of a file name.');
      const targets = action.paths.map((path) => ({ path, text: textOf(path) }));
      return [rewrite(restoreInEdit(input, targets, wanted))];
    }
    case 'command':
      return [
        rewrite(restoreInCommand(tool, input, action.command, wanted)),
        askFor(placeholders, policy, 'this command', (each) => programsGiven(action.command, each)),
      ];
    case 'mcp': {
      const receiver = action.server === tool ? `the tool ${tool}` : `the MCP server ${action.server}`;
      return [
        rewrite(restoreInArguments(input, wanted, textOf)),
        askFor(placeholders, policy, receiver, () => [`mcp:${action.server}`]),
      ];
    }
    default: {
      const reason = `carryon: this gives the real value of ${placeholders.join(', ')} to code that could send it anywhere.`;
      return [rewrite(restoreInCode(input, wanted)), { type: 'ask', reason, granted: false }];
    }
  }
}
