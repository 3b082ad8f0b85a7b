import type { ToolCall, ToolUse } from './types.ts';

type Guessed = Exclude<ToolUse, { type: 'code' | 'skill' | 'agent' }>;

const PATH_FIELD = /^(?:(?:file|target|absolute|relative)_?)?(?:paths?|files?|file_?name)$/i;
/** A tool that takes one of these may work on another machine, whatever it is called. */
const REMOTE_FIELD = /url|uri|host|server|remote|repo|owner|bucket|endpoint|recipient/i;
/** `s3://logs/a` or `agent://helper` is no file on this machine, whichever tool is given it. */
const ADDRESS = /^\s*[a-z][\w+.-]+:\/\//i;

const named = (verbs: string) => new RegExp(`^(?:fs|file)?(?:${verbs})(?:to)?(?:text)?(?:files?)?(?:tool)?$`);
const READERS = named('read|readmany|view|cat|open|get|load');
const WRITERS = named('write|edit|multiedit|create|save|append|update|replace|strreplace');
const SHELLS = /^(?:run|exec|execute)?(?:bash|sh|shell|terminal|powershell)?(?:command|cmd)?(?:tool)?$/;

const fieldsOf = (input: unknown) => Object.entries(Object(input) as Record<string, unknown>);

function pathsIn(input: unknown): string[] {
  const values =
    typeof input === 'string'
      ? [input]
      : fieldsOf(input).flatMap(([name, value]) => (PATH_FIELD.test(name) ? value : []));
  return values.filter((value) => typeof value === 'string');
}

function commandIn(input: unknown): Guessed | undefined {
  const command = fieldsOf(input).find(([name]) => /^(?:command|cmd)$/.test(name))?.[1];
  return typeof command === 'string' ? { type: 'command', command } : undefined;
}

/**
 * What a call does, if both its tool's name and its input say so: `readFile` with a `path`, `write_file` with a
 * `file_path`, `bash` with a `command`.
 */
export function guessAction({ tool, input }: Pick<ToolCall, 'tool' | 'input'>): Guessed | undefined {
  const name = tool.toLowerCase().replace(/[^a-z]/g, '');
  if (SHELLS.test(name)) return typeof input === 'string' ? { type: 'command', command: input } : commandIn(input);
  const paths = pathsIn(input);
  if (paths.length === 0 || paths.some((path) => ADDRESS.test(path))) return undefined;
  if (READERS.test(name)) return { type: 'read', paths };
  const isLocal = typeof input === 'object' && !fieldsOf(input).some(([field]) => REMOTE_FIELD.test(field));
  return WRITERS.test(name) && isLocal ? { type: 'edit', paths } : undefined;
}

/**
 * The same for any call but a search, which keeps its placeholders. A tool that nothing is known of is trusted as
 * little as an MCP server of its name.
 */
export function cautiousAction(call: Pick<ToolCall, 'tool' | 'input'>): Guessed | undefined {
  if (/grep|glob/i.test(call.tool)) return undefined;
  return guessAction(call) ?? commandIn(call.input) ?? { type: 'mcp', server: call.tool };
}
