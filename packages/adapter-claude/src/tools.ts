import { field } from '@carryon/adapter-kit';
import type { Action, Outcome } from '@carryon/core/client';

/** What a call does. Tools have been renamed over the versions, so some go by two names. */
export function actionOf(tool: string, input: unknown): Action | undefined {
  const path = field(input, 'file_path') ?? field(input, 'notebook_path');
  const command = field(input, 'command');
  switch (tool) {
    case 'Read':
    case 'NotebookRead':
      return path ? { type: 'read', paths: [path] } : undefined;
    case 'Edit':
    case 'MultiEdit':
    case 'Write':
    case 'NotebookEdit':
      return path ? { type: 'edit', paths: [path] } : undefined;
    case 'Bash':
    case 'PowerShell':
    case 'Monitor':
      return command ? { type: 'command', command } : undefined;
    case 'Skill':
    case 'SlashCommand':
      return { type: 'skill', name: field(input, 'skill') ?? command ?? tool };
    case 'Task':
    case 'Agent':
      return {
        type: 'agent',
        name: field(input, 'subagent_type') ?? 'general-purpose',
        task: field(input, 'description') ?? '',
      };
    default:
      return tool.startsWith('mcp__') ? { type: 'mcp', server: tool.split('__')[1] ?? tool } : undefined;
  }
}

/** As {@link actionOf}, but a search in one file counts as reading it, since it shows that file's lines. */
export function liveActionOf(tool: string, input: unknown): Action | undefined {
  const path = tool === 'Grep' ? field(input, 'path') : undefined;
  return path ? { type: 'read', paths: [path] } : actionOf(tool, input);
}

const REFUSAL =
  /^(?:The user doesn't want to |Claude requested permissions |Permission (?:to use .* has been|for this .* was) denied|This (?:Bash )?command .*requires approval|carryon: )/;

export function outcomeOf(isError: boolean | undefined, output: string): Outcome {
  if (output.startsWith('[Request interrupted by user')) return 'interrupted';
  if (!isError) return 'ok';
  return REFUSAL.test(output) ? 'denied' : 'error';
}
