import { posix, resolve } from 'node:path';
import type { Handoff } from '@carryon/core';
import { eventPages, type GuardedStore } from '@carryon/memory';
import { fileAt, foldersOf, statOf, worktreePath } from '../system/worktree.ts';
import { changedOperands } from './operands.ts';
import { dirtyPaths, type Repository } from './repository.ts';

/** A shell command, and when it ran. */
interface Command {
  text: string;
  from: number;
  to: number;
}

/** How long a command with no result on record is taken to have run. */
export const UNFINISHED_MS = 120_000;

const REMOVES = /\b(?:rm|mv|unlink|rmdir|delete|del|move|remove-item|move-item)\b/i;

/** The files in the worktree that the session's tools read or edited, the latest first. */
export function usedFiles({ state, cwd }: Handoff, root: string): { path: string; isEdited: boolean }[] {
  return state.files
    .toReversed()
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
    .flatMap((file) => {
      const path = worktreePath(root, resolve(cwd ?? root, file.path));
      return path ? { path, isEdited: file.edits > 0 } : [];
    });
}

/**
 * The files that the session's shell commands changed after the event at `position`. No harness reports those, so
 * they are the dirty files that a command says it changes, or that last changed while one was running.
 */
export async function changedByCommands(
  store: GuardedStore,
  { sessionId, cwd }: Handoff,
  { root }: Repository,
  position: number,
): Promise<string[]> {
  const commands = await commandsAfter(store, sessionId, position);
  if (commands.length === 0) return [];
  const operands = new Set(commands.flatMap(({ text }) => changedOperands(text, cwd ?? root)));
  const named = new Set([...operands].map((path) => worktreePath(root, path)));
  const removals = commands.filter(({ text }) => REMOVES.test(text));
  const ranAt = (time: number) => (command: Command) => command.from <= time && time < command.to + 1;

  const dirty = (await dirtyPaths(root, { submodules: false })).filter((path) => !path.endsWith('/'));
  return dirty.filter((path) => {
    if (named.has(path)) return true;
    const stat = fileAt(root, path);
    if (stat) return commands.some(ranAt(stat.ctimeMs));
    // A file that is gone has no time. The nearest folder has, until something else in it comes or goes.
    const lineage = ['.', ...foldersOf(path), path];
    const nearest = lineage.findLastIndex((each) => each !== path && statOf(root, each)?.isDirectory());
    const names = lineage.slice(nearest + 1).map((each) => posix.basename(each));
    return (
      removals.some(({ text }) => names.some((name) => mentions(text, name))) ||
      removals
        .filter(({ text }) => /[*?$]|\bfind\b/.test(text))
        .some(ranAt(statOf(root, lineage[nearest] ?? '.')?.mtimeMs ?? 0))
    );
  });
}

/** Whether `name` stands in `command` as a whole file name. */
function mentions(command: string, name: string): boolean {
  const pieces = command.replaceAll('\\ ', ' ').split(name);
  return pieces.slice(1).some((after, index) => !/[\w.-]$/.test(pieces[index] ?? '') && !/^[\w.-]/.test(after));
}

async function commandsAfter(store: GuardedStore, sessionId: string, position: number): Promise<Command[]> {
  const commands = new Map<string, Command>();
  for await (const page of eventPages(store, sessionId, position)) {
    for (const event of page) {
      const at = Date.parse(event.at);
      if (event.kind === 'call' && event.action?.type === 'command') {
        commands.set(event.id, { text: event.action.command, from: at, to: at + UNFINISHED_MS });
      } else if (event.kind === 'result') {
        const command = commands.get(event.call);
        if (event.outcome === 'denied') commands.delete(event.call);
        else if (command) command.to = at;
      }
    }
  }
  return [...commands.values()];
}
