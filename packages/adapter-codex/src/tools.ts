import { field } from '@carryon/adapter-kit';
import type { Action } from '@carryon/core';

/** A text, or the texts in a list of content parts. Images are left out. */
export function partsOf(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return Array.isArray(content) ? content.flatMap((part) => field(part, 'text') ?? []) : [];
}

const RANGE = `sed -n ['"]?\\d+(?:,[\\d$]+)?p['"]?`;
const PRINTER = `(?:cat(?: -n)?|nl -ba|${RANGE}|(?:head|tail)(?: -n ?\\+?\\d+| -\\d+)?)`;
const FILE = `(?:([\\w.@/][\\w.@/+-]*)|'([^'\\n]+)'|"([^"$\`\\\\\\n]+)")`;
const READS_ONE_FILE = new RegExp(`^${PRINTER} ${FILE}(?: \\| ${RANGE})?$`);

/** Codex has no tool for reading, so a command that only prints one file counts as that. */
export function commandAction(command: string, pathOf: (given: string) => string): Action {
  const path = READS_ONE_FILE.exec(command.trim())?.slice(1).find(Boolean);
  return path ? { type: 'read', paths: [pathOf(path)] } : { type: 'command', command };
}

/** What a call does that is neither a command nor a patch. */
export function otherAction(tool: string, input: unknown): Action | undefined {
  if (tool.startsWith('mcp__')) return { type: 'mcp', server: tool.split('__')[1] ?? tool };
  if (tool === 'js_repl') return { type: 'code' };
  if (!tool.endsWith('spawn_agent')) return undefined;
  const name = field(input, 'task_name') ?? field(input, 'agent_type') ?? 'default';
  return { type: 'agent', name, task: field(input, 'message') ?? '' };
}

/** Codex keeps `/` for its own commands, so carryon's are typed as skills are. */
export const asTypedInCodex = (text: string) => text.replaceAll('/carryon:', '$$carryon:');
export const asTypedElsewhere = (text: string) => text.replace(/^\$carryon:/, '/carryon:');

/** The model gets a replaced result as an error, and would otherwise make the call again. */
export const MASKED =
  'carryon: this is not a failure. The call ran to its end, so do not repeat it. Anything after it in a script did not ' +
  'run. Its result held secrets, and follows with them masked.';
