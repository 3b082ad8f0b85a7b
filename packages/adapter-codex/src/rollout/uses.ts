/** What a call of one of Codex's tools is in carryon's terms, however the rollout gives it. */
import { posix, win32 } from 'node:path';
import { field, member } from '@carryon/adapter-kit';
import { shellCommand } from '@carryon/adapter-kit/node';
import type { Action, Draft, TaskChange } from '@carryon/core';
import { type FilePatch, hunksOf, parsePatch, pathsOf } from '../patch.ts';
import { commandAction, otherAction } from '../tools.ts';

export interface Use {
  tool: string;
  input?: unknown;
  action?: Action;
}

const SHELLS = new Set(['exec_command', 'shell', 'shell_command', 'local_shell', 'container.exec']);
const PATCH_IN_SHELL = /^\s*(?:cd (\S+) && )?apply_?patch\b[^\n]*?\s*(\*\*\* Begin Patch\n.*\*\*\* End Patch)/s;
const STATUSES = new Map<unknown, TaskChange['status']>([
  ['in_progress', 'active'],
  ['completed', 'done'],
]);

/** A rollout may come from another system than this one. */
function within(folder: string | undefined, path: string): string {
  const { isAbsolute, join } = /^[a-z]:\\/i.test(folder ?? '') ? win32 : posix;
  return folder === undefined || isAbsolute(path) ? path : join(folder, path);
}

/** The line that a shell was given, from that line or from the shell's arguments. */
export function commandLine(command: unknown): string | undefined {
  if (!Array.isArray(command)) return typeof command === 'string' ? command : undefined;
  const words = command.map(String);
  if (/^(?:-l?c|-Command|\/c)$/.test(words.at(-2) ?? '') && /(?:sh|shell|cmd)(?:\.exe)?$/i.test(words[0] ?? ''))
    return words.at(-1);
  return words.map((word) => (/^[\w./=:,@+-]+$/.test(word) ? word : shellCommand([word]))).join(' ');
}

/** A patch is one use for each file, so that each file has its own history. It is none if the input is not known. */
export function usesOf(tool: string, input: unknown, cwd: string | undefined): Use[] {
  if (tool === 'apply_patch') {
    const patch = typeof input === 'string' ? input : field(input, 'input');
    return parsePatch(patch ?? '').files.map((file) => edit(file, cwd));
  }
  if (!SHELLS.has(tool)) return [{ tool, input, action: otherAction(tool, input) }];
  const command = commandLine(member(input, 'cmd') ?? member(input, 'command'));
  if (!command) return [];
  const workdir = field(input, 'workdir');
  const folder = workdir ? within(cwd, workdir) : cwd;
  const [, subfolder, patch] = PATCH_IN_SHELL.exec(command) ?? [];
  if (patch) return usesOf('apply_patch', patch, subfolder ? within(folder, subfolder) : folder);
  const action = commandAction(command, (path) => within(folder, path));
  return [
    { tool: action.type === 'read' ? 'read' : tool, input: { command, ...(folder !== cwd && { workdir }) }, action },
  ];
}

/** From Codex's own record of what a patch changed. */
export function usesOfChanges(changes: unknown): Use[] {
  return Object.entries(Object(changes)).map(([path, change]) => {
    const type = field(change, 'type');
    const added = [{ before: [], after: (field(change, 'content') ?? '').split('\n') }];
    const hunks = type === 'add' ? added : type === 'update' ? hunksOf(field(change, 'unified_diff') ?? '') : [];
    const kind = type === 'add' ? 'Add' : type === 'update' ? 'Update' : 'Delete';
    return edit({ change: kind, path, movedTo: field(change, 'move_path'), hunks }, undefined);
  });
}

function edit(file: FilePatch, cwd: string | undefined): Use {
  const paths = pathsOf(file).map((path) => within(cwd, path));
  const edits = file.hunks.map(({ before, after }) => ({ old_text: before.join('\n'), new_text: after.join('\n') }));
  const change = { Add: { content: edits[0]?.new_text ?? '' }, Update: { edits }, Delete: { deleted: true } }[
    file.change
  ];
  return { tool: 'apply_patch', input: { path: paths.at(-1), ...change }, action: { type: 'edit', paths } };
}

/** The task list that a call of `update_plan` sets. */
export function tasksIn(input: unknown): Draft[] {
  const plan = member(input, 'plan');
  if (!Array.isArray(plan)) return [];
  const changes = plan.flatMap((item, index) => {
    const title = field(item, 'step');
    return title ? { key: `step-${index}`, title, status: STATUSES.get(member(item, 'status')) ?? 'pending' } : [];
  });
  return [{ kind: 'tasks', changes, replace: true }];
}
