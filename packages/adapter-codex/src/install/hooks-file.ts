/** The user's `hooks.json`. Hooks that are there stay trusted through an upgrade, which a plugin's do not. */
import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { field, member } from '@carryon/adapter-kit';
import { type JsonEntry, JsonFile, powerShellCommand, shellCommand } from '@carryon/adapter-kit/node';
import { CarryonError } from '@carryon/core';
import { readConfig } from './config-file.ts';

/** The engine keeps within its own limit, and Codex's would cut a baton in the middle. */
const ADDS_CONTEXT = { timeout: 60, additionalContextLimit: 0 };

/** The user's trust covers these definitions, so a change to one has every user approve it again. */
const EVENTS = {
  SessionStart: ADDS_CONTEXT,
  UserPromptSubmit: ADDS_CONTEXT,
  PreToolUse: ADDS_CONTEXT,
  PostToolUse: ADDS_CONTEXT,
  PermissionRequest: { timeout: 60 },
  PreCompact: { timeout: 60 },
  SubagentStop: { timeout: 60 },
  // A turn that fails has no Stop.
  PostModelRequest: { timeout: 60 },
  // Autopilot waits here between turns.
  Stop: { timeout: 86_400 },
  // Codex allows these no longer.
  Interrupt: { timeout: 3 },
  SessionEnd: { timeout: 3 },
};

export const HOW_TO_TRUST =
  'Start `codex` and choose "Trust all" at "Hooks need review", or approve them under /hooks.';

/** `exec` makes Codex the script's parent, whatever the user's shell. On Windows that is PowerShell. */
function commandFor(folder: string, event: string): string {
  if (process.platform === 'win32')
    return `${powerShellCommand(['node', join(folder, 'hook.cjs'), event])}; exit $LASTEXITCODE`;
  return `exec sh ${shellCommand([join(folder, event === 'PostModelRequest' ? 'after-request.sh' : 'hook.sh')])}`;
}

export function hookEntries(folder: string): JsonEntry[] {
  return Object.entries(EVENTS).map(([event, options]) => ({
    path: ['hooks', event],
    item: { hooks: [{ type: 'command', command: commandFor(folder, event), ...options }] },
  }));
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const byKey = (object: unknown) => Object.entries(Object(object)).sort(([a], [b]) => (a < b ? -1 : 1));

/** What Codex records when the user trusts a hook such as ours. It is only ever compared, never written. */
function trustHash(event_name: string, hook: unknown): string {
  const hooks = [Object.fromEntries(byKey({ async: false, ...Object(hook) }))];
  return `sha256:${createHash('sha256').update(JSON.stringify({ event_name, hooks })).digest('hex')}`;
}

/** Every hook in the file. Codex's trust in one goes by its `position` and its `hash`. */
export function hooksIn(path: string): { event: string; position: string; hash: string; command: string }[] {
  return Object.entries(new JsonFile(path).at(['hooks']) ?? {}).flatMap(([event, groups]) => {
    const label = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return listOf(groups).flatMap((group, groupIndex) =>
      listOf(member(group, 'hooks')).map((hook, index) => ({
        event,
        position: `${label}:${groupIndex}:${index}`,
        hash: trustHash(label, hook),
        command: field(hook, 'command') ?? '',
      })),
    );
  });
}

/** Why Codex does not run the hooks, which `codex exec` would never say. */
export function whyHooksAreOff(hooksPath: string, configPath: string, folder: string): CarryonError | undefined {
  const config = readConfig(configPath);
  if (member(config.features, 'hooks') === false)
    return new CarryonError('plugin-off', `Hooks are turned off in ${configPath}.`, 'Remove `hooks = false` there.');

  const trustedAt = (position: string) =>
    [hooksPath, join(realpathSync(dirname(hooksPath)), basename(hooksPath))].flatMap((path) => {
      const state = member(member(config.hooks, 'state'), `${path}:${position}`);
      return member(state, 'enabled') === false ? [] : (field(state, 'trusted_hash') ?? []);
    });
  const ours = hooksIn(hooksPath)
    .filter(({ event, command }) => command === commandFor(folder, event))
    .map((hook) => ({ ...hook, trusted: trustedAt(hook.position) }));
  // The hash is not documented. If it fits no hook, this Codex makes it otherwise, and only positions can be told.
  const isHashKnown = ours.some(({ trusted, hash }) => trusted.includes(hash));
  const untrusted = ours.filter(({ trusted, hash }) => (isHashKnown ? !trusted.includes(hash) : trusted.length === 0));
  if (untrusted.length === 0) return undefined;
  const which = untrusted.length === ours.length ? '' : ` for ${untrusted.map(({ event }) => event).join(', ')}`;
  const message = `Codex skips carryon's hooks${which}, as you have not trusted them or have turned them off.`;
  return new CarryonError('plugin-off', message, HOW_TO_TRUST);
}
