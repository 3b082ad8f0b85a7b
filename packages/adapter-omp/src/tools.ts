import { member, textField } from '@carryon/adapter-kit';
import type { Action, Outcome } from '@carryon/core/client';

/** Makes a tool's path absolute. */
export type Resolve = (path: string) => string;

const SCHEME = /^([a-z][\w+.-]*):\/\/(.*)/is;
const FILE_SCHEMES = ['local', 'conflict', 'vault'];
/** What may follow a path that is read: `:50-200`, `:raw`, `:10+5,40-60:raw`. */
const SELECTOR = /(?::(?:raw|conflicts|img|-?L?\d[\dL,.+-]*)){1,2}$/i;
/** How each edit mode that takes one text names its files: hashline, its older form, apply_patch and sloppy's three. */
const FILE_HEADERS = [
  /^\[["']?(.+?)["']?#[\da-f]{4}\]\r?$/gim,
  /^¶+(.+?)(?:#[\da-f]{4})?\r?$/gim,
  /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$/gm,
  /^\*\*\* (?:Edit File:|SM:EDIT) (.+?)(?: all)?\r?$/gm,
  /^<SM:EDIT path="(.+?)"/gm,
];

/** Not a folder or a pattern, which `ast_edit` takes too. */
const NAMES_A_FILE = /^[^*?{]+\.\w+$/;

/** What a call does. Addresses such as `artifact://3` and `local://PLAN.md` are omp's own, and no files of the user's. */
export function actionOf(tool: string, input: unknown, resolve: Resolve): Action | undefined {
  const path = textField(input, 'path');
  const [, scheme, address = ''] = SCHEME.exec(path) ?? [];
  switch (tool) {
    case 'read':
      if (scheme === 'skill') return { type: 'skill', name: address.replace(/[/:].*/, '') };
      return path && !scheme ? { type: 'read', paths: [resolve(path.replace(SELECTOR, ''))] } : undefined;
    case 'write':
      if (scheme === 'xd') return actionOf(address, deviceInput(input), resolve);
      if (scheme === 'agent') return undefined;
      // Other addresses lead to another machine, or to a running program.
      return !scheme || FILE_SCHEMES.includes(scheme) ? editAction([path], resolve) : { type: 'code' };
    case 'edit':
    case 'apply_patch':
      return editAction(editedPaths(input), resolve);
    case 'ast_edit':
      return editAction(
        editedPaths(input).filter((each) => NAMES_A_FILE.test(each)),
        resolve,
      );
    case 'bash': {
      const command = textField(input, 'command');
      return command ? { type: 'command', command } : undefined;
    }
    case 'eval':
      return { type: 'code' };
    case 'hub':
      return launchAction(input);
    case 'task':
      return agentAction(input);
    default:
      return mcpAction(tool);
  }
}

/** A tool that is not listed is called by writing its input, as JSON, to its device. */
function deviceInput(write: unknown): unknown {
  try {
    return JSON.parse(textField(write, 'content'));
  } catch {
    return undefined;
  }
}

function editedPaths(input: unknown): string[] {
  const text = textField(input, 'input') || textField(input, '_input');
  const named = FILE_HEADERS.flatMap((header) => [...text.matchAll(header)].map(([, path = '']) => unquoted(path)));
  return [member(input, 'path'), member(input, 'paths'), named].flat().filter((path) => typeof path === 'string');
}

/** A header may give its path as a JSON string, in which Windows' backslashes are doubled. */
function unquoted(path: string): string {
  try {
    return path.startsWith('"') ? JSON.parse(path) : path;
  } catch {
    return path;
  }
}

function editAction(targets: string[], resolve: Resolve): Action | undefined {
  if (targets.length > 0 && targets.every((target) => target.startsWith('local://'))) return undefined;
  const files = targets.filter((target) => target && !SCHEME.test(target));
  return { type: 'edit', paths: [...new Set(files.map(resolve))] };
}

/** `hub` starts a program with a list of arguments, and can type into it later. */
function launchAction(input: unknown): Action | undefined {
  if (textField(input, 'text')) return { type: 'code' };
  if (textField(input, 'op') !== 'start') return undefined;
  const words = [member(input, 'application'), member(input, 'args')].flat().filter((word) => typeof word === 'string');
  const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
  return { type: 'command', command: words.map(quoted).join(' ') };
}

/** What one call to `task` starts. It takes a single task, or a batch. */
export function subagentsOf(input: unknown) {
  return [member(input, 'tasks') ?? input].flat().map((each) => ({
    name: textField(each, 'agent') || textField(input, 'agent') || 'task',
    task: textField(each, 'task'),
    isolated: (member(each, 'isolated') ?? member(input, 'isolated')) === true,
  }));
}

function agentAction(input: unknown): Action {
  const agents = subagentsOf(input);
  const names = new Set(agents.map(({ name }) => name));
  return { type: 'agent', name: [...names].join(', '), task: agents.map(({ task }) => task).join('; ') };
}

/** omp joins a server's name and its tool's with an underscore, so a name that has one is cut there. */
function mcpAction(tool: string): Action | undefined {
  const server = /^mcp__([^_]+)/.exec(tool)?.[1];
  return server ? { type: 'mcp', server } : undefined;
}

const REFUSAL = /^(?:Tool call denied by user|Tool "[^"]+" (?:is blocked|requires approval)|carryon: )/;
const ABORT =
  /^(?:Tool (?:execution was aborted|was not executed because the run was aborted)|\[?Command (?:aborted|cancelled))|\[Command aborted\]$/;

export function outcomeOf(isError: boolean | undefined, output: string): Outcome {
  if (!isError) return 'ok';
  if (ABORT.test(output)) return 'interrupted';
  return REFUSAL.test(output) ? 'denied' : 'error';
}
