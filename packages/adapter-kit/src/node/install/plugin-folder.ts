import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { whenFree } from '@carryon/core/internal';
import * as z from 'zod';
import { LAUNCHER } from './launchers.ts';

export const RECORD = 'installed.json';
/** The record holds copies of the user's settings. */
const MODES: Record<string, number> = { [LAUNCHER]: 0o755, [RECORD]: 0o600 };

const Place = z.object({ path: z.array(z.string()), item: z.json().optional() });

/** Kept inside the installed plugin, whose code reads `command` from it. */
const InstallRecord = z.looseObject({
  version: z.string().optional(),
  command: z.array(z.string()),
  /** Folders outside the plugin that the installer had to make, innermost first. */
  created: z.array(z.string()),
  /** By each edited file's path from the plugin: its text before the first install, and what was put into it. */
  edits: z.record(z.string(), z.object({ before: z.string().nullable(), entries: z.array(Place) })).optional(),
});

export function readJson<Value>(schema: z.ZodType<Value>, path: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

export const readRecord = (folder: string) => readJson(InstallRecord, join(folder, RECORD));

/** What is recorded in an installed plugin, with its `choices`. Undefined if none is installed in `folder`. */
export function installRecord(folder: string): Record<string, unknown> | undefined {
  return readRecord(folder);
}

/** Each file's text, by its path inside `folder`, with forward slashes. */
export function filesIn(folder: string): Map<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return new Map(paths.map((path) => [relative(folder, path).replaceAll(sep, '/'), readFileSync(path, 'utf8')]));
}

export function holds(folder: string, files: Map<string, string>): boolean {
  return [...files].every(
    ([name, text]) => existsSync(join(folder, name)) && readFileSync(join(folder, name), 'utf8') === text,
  );
}

/** The new folder is built aside and moved in, so that a harness starting now never loads half a plugin. */
export function replace(folder: string, files: Map<string, string>): void {
  mkdirSync(dirname(folder), { recursive: true });
  const staging = mkdtempSync(join(dirname(folder), '.carryon-'));
  try {
    for (const [name, text] of files) {
      mkdirSync(dirname(join(staging, 'new', name)), { recursive: true });
      writeFileSync(join(staging, 'new', name), text, { mode: MODES[name] ?? 0o644 });
    }
    if (existsSync(folder)) whenFree(folder, () => renameSync(folder, join(staging, 'old')));
    whenFree(folder, () => renameSync(join(staging, 'new'), folder));
  } finally {
    rmSync(staging, { recursive: true });
  }
}
