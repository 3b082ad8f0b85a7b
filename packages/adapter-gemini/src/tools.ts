import { resolve } from 'node:path';
import { field, member } from '@carryon/adapter-kit';
import type { Action } from '@carryon/core';

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The texts in a string, a part or a list of either. Thoughts and images are left out. */
export function textsIn(content: unknown): string[] {
  return [content].flat().flatMap((part) => {
    if (typeof part === 'string') return part;
    const text = member(part, 'text');
    return typeof text === 'string' && !member(part, 'thought') ? text : [];
  });
}

export const SHELL = 'run_shell_command';
export const AGENT = 'invoke_agent';

/** What a call does. Older versions had other names for some tools and their fields. */
export function actionOf(tool: string, input: unknown, cwd: string | undefined, server?: string): Action | undefined {
  const pathOf = (path: string) => (cwd ? resolve(cwd, path) : path);
  const file = field(input, 'file_path') ?? field(input, 'absolute_path');
  const paths = file ? [pathOf(file)] : [];
  switch (tool) {
    case 'read_file':
      return { type: 'read', paths };
    case 'read_many_files': {
      const named = textsIn(member(input, 'include') ?? member(input, 'paths'));
      return { type: 'read', paths: named.filter((path) => !/[*?{]/.test(path)).map(pathOf) };
    }
    case 'write_file':
    case 'replace':
      return { type: 'edit', paths };
    case SHELL:
      return { type: 'command', command: field(input, 'command') ?? '' };
    case 'activate_skill':
      return { type: 'skill', name: field(input, 'name') ?? '' };
    case AGENT:
    case 'delegate_to_agent':
      return { type: 'agent', name: field(input, 'agent_name') ?? '', task: field(input, 'prompt') ?? '' };
    default: {
      const name = server ?? /^mcp_([^_]+)_/.exec(tool)?.[1];
      return name ? { type: 'mcp', server: name } : undefined;
    }
  }
}
