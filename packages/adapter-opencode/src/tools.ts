/** What opencode's tools do, for the plugin and the reader alike. */

import { textField } from '@carryon/adapter-kit';
import type { Action, Outcome } from '@carryon/core/client';
import { isAbsolute } from './conventions.ts';

export interface ToolSetting {
  /** What a relative path starts from. */
  cwd: string;
  /** The MCP servers, if they are known. */
  servers?: string[];
}

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)/gm;
/** opencode's and carryon's own tools that have an underscore in their names. */
const NO_SERVER = /^(?:carryon_\w+|plan_(?:enter|exit)|(?:list|read)_mcp_resource\w*)$/;

export function actionOf(tool: string, input: unknown, { cwd, servers }: ToolSetting): Action | undefined {
  const text = (name: string) => textField(input, name);
  const resolved = (paths: string[]) =>
    paths.filter(Boolean).map((path) => (isAbsolute(path) ? path : `${cwd}/${path}`));
  switch (tool) {
    case 'read':
      return { type: 'read', paths: resolved([text('filePath')]) };
    case 'write':
    case 'edit':
    case 'multiedit':
      return { type: 'edit', paths: resolved([text('filePath')]) };
    case 'patch':
    case 'apply_patch':
      return {
        type: 'edit',
        paths: resolved([...text('patchText').matchAll(PATCHED_FILE)].map(([, path = '']) => path)),
      };
    case 'bash':
      return { type: 'command', command: text('command') };
    case 'skill':
      return { type: 'skill', name: text('name') };
    case 'task':
      return { type: 'agent', name: text('subagent_type'), task: text('description') || text('prompt') };
    default: {
      const server = serverOf(tool, servers);
      return server ? { type: 'mcp', server } : undefined;
    }
  }
}

/** A tool's name is its server's and its own, with an underscore between them and in place of any odd character. */
function serverOf(tool: string, servers: string[] | undefined): string | undefined {
  if (NO_SERVER.test(tool)) return undefined;
  if (!servers) return /^([^_]+)_/.exec(tool)?.[1];
  const fitting = servers.filter((name) => tool.startsWith(`${name.replace(/[^\w-]/g, '_')}_`));
  // A grant is for one server alone, so a tool that could be either's belongs to none that has one.
  return fitting.length > 1 ? tool : fitting[0];
}

/** A command that exits with an error is a success to opencode. One that was stopped has no exit status. */
export function outcomeOfResult(metadata: Record<string, unknown> | undefined): Outcome {
  if (metadata?.exit === null) return 'interrupted';
  return metadata?.exit ? 'error' : 'ok';
}

export function outcomeOfError(error: string): Outcome {
  if (/^(?:Error: )?(?:The user (?:rejected permission|has specified a rule|dismissed)|carryon: )/.test(error))
    return 'denied';
  return /^(?:Tool execution aborted|Cancelled)$/.test(error) ? 'interrupted' : 'error';
}
