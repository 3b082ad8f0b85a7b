import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CarryonError, type FileChange, type Installer, type InstallPlan } from '@carryon/core';
import * as z from 'zod';
import { type JsonEntry, JsonFile } from './json-file.ts';
import { launchers } from './launchers.ts';
import { holds, RECORD, readJson, readRecord, replace } from './plugin-folder.ts';

/** What installing carryon in one harness takes. */
export interface Plugin extends Partial<Pick<Installer, 'switchedOff' | 'neighbours'>> {
  /** A folder that is wholly carryon's. It also gets `installed.json`, and `bin/carryon`, which runs `command`. */
  folder: string;
  /** The program and arguments that run the carryon CLI. */
  command: string[];
  /** Each file's text, by its path in the folder. */
  files(): Map<string, string>;
  /** The one of those files that is JSON with the plugin's `name` and `version`. */
  manifest: string;
  /** Kept in `installed.json`, for the next install to go by. */
  choices?: Record<string, unknown>;
  /** Entries to merge into the user's own JSON files. */
  settings?: {
    file: string;
    entries(present: JsonFile): JsonEntry[];
    /** For a plugin that was installed without this kit: what the file held before, or null if there was none. */
    before?: string | null;
  }[];
  /** Anything else. It comes after the folder and before the settings, and is undone in the opposite order. */
  steps?: InstallStep[];
}

export interface InstallStep {
  /** What it writes. */
  paths?: string[];
  planInstall?(): InstallPlan;
  planUninstall(): InstallPlan;
}

type Settings = NonNullable<Plugin['settings']>[number];

const Manifest = z.object({ name: z.string().optional(), version: z.string() });
const NOTHING: InstallPlan = { changes: [], apply() {} };

/** An installer whose uninstall leaves the user's files as they were, with whatever the user has changed since. */
export function pluginInstaller(plugin: Plugin): Installer {
  const { folder, settings = [], steps = [], switchedOff = () => undefined, neighbours = () => [] } = plugin;
  const paths = [folder, ...steps.flatMap((step) => step.paths ?? []), ...settings.map(({ file }) => file)];
  const manifest = () => readJson(Manifest, join(folder, plugin.manifest));
  return {
    folder,
    paths,
    switchedOff,
    neighbours,
    installed() {
      const record = readRecord(folder);
      return record && { version: record.version ?? manifest()?.version ?? 'unknown', command: record.command };
    },
    planInstall() {
      if (existsSync(folder) && !existsSync(join(folder, RECORD)) && manifest()?.name !== 'carryon')
        throw notOurs(folder);
      return replanned(() => planInstall(plugin, paths));
    },
    planUninstall: () => replanned(() => planUninstall(plugin, paths)),
  };
}

/** The error for something of the user's that lies where the plugin would go. */
export function notOurs(path: string): CarryonError {
  const message = `${path} exists, and carryon did not put it there.`;
  return new CarryonError('install-conflict', message, 'Move it away, then install again.');
}

/** The user may take a while to agree, and change a file meanwhile, so all is worked out again before it is done. */
function replanned(plan: () => InstallPlan[]): InstallPlan {
  return {
    changes: plan().flatMap(({ changes }) => changes),
    apply() {
      for (const each of plan()) each.apply();
    },
  };
}

function planInstall(plugin: Plugin, paths: string[]): InstallPlan[] {
  const { folder, command, choices, settings = [], steps = [] } = plugin;
  const present = readRecord(folder);
  const edits = settings.map((each) => {
    const file = new JsonFile(each.file);
    const { before, entries: earlier } = recordedEdit(folder, each, file) ?? { before: file, entries: [] };
    const entries: JsonEntry[] = JSON.parse(JSON.stringify(each.entries(file)));
    const places = entries.map((entry) => ('item' in entry ? entry : { path: entry.path }));
    const stale = earlier.filter((old) => !places.some((place) => isDeepStrictEqual(old, place)));
    const after = (stale.length > 0 ? file.without(stale, before) : file).with(entries);
    return { file, after, recorded: [keyOf(folder, each), { before: before.text, entries: places }] };
  });
  const own = plugin.files();
  const record = {
    version: Manifest.parse(JSON.parse(own.get(plugin.manifest) ?? 'null')).version,
    command,
    ...choices,
    created: present?.created ?? [...new Set(paths.flatMap((path) => missing(dirname(path))))],
    ...(edits.length > 0 && { edits: Object.fromEntries(edits.map(({ recorded }) => recorded)) }),
  };
  const files = new Map([...own, ...launchers(command), [RECORD, `${JSON.stringify(record, null, 2)}\n`]]);
  return [
    holds(folder, files) ? NOTHING : change(present ? 'update' : 'add', folder, () => replace(folder, files)),
    ...steps.map((step) => step.planInstall?.() ?? NOTHING),
    ...edits.map(({ file, after }) => planEdit(file, after)),
  ];
}

function planUninstall({ folder, settings = [], steps = [] }: Plugin, paths: string[]): InstallPlan[] {
  const record = readRecord(folder);
  const undoing = steps.toReversed().map((step) => step.planUninstall());
  if (!record) return undoing;
  const edits = settings.map((each) => {
    const file = new JsonFile(each.file);
    const edit = recordedEdit(folder, each, file);
    return edit ? planEdit(file, file.without(edit.entries, edit.before)) : NOTHING;
  });
  const removal = change('remove', folder, () => {
    rmSync(folder, { recursive: true });
    // A project's record may have come with the repository, so only folders above the plugin's own paths are removed.
    const created = record.created.filter((each) => paths.some((path) => path.startsWith(each + sep)));
    for (const path of created.sort((a, b) => b.length - a.length))
      if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
  });
  return [...edits, ...undoing, removal];
}

/** What an earlier install did to a file, if there was one. */
function recordedEdit(folder: string, settings: Settings, present: JsonFile) {
  const { file, before, entries } = settings;
  const record = readRecord(folder);
  const edit = record?.edits?.[keyOf(folder, settings)];
  if (edit) return { before: new JsonFile(file, edit.before), entries: edit.entries };
  if (before !== undefined) return { before: new JsonFile(file, before), entries: entries(present) };
  if (record || !existsSync(folder)) return undefined;
  // The record is damaged, and our entries must not be taken for the user's.
  return { before: present.without(entries(present), new JsonFile(file, null)), entries: [] };
}

function planEdit(present: JsonFile, after: JsonFile): InstallPlan {
  if (after.text === present.text) return NOTHING;
  return change(present.text === null ? 'add' : 'edit', present.path, () => after.save());
}

function change(action: FileChange['action'], path: string, apply: () => void): InstallPlan {
  return { changes: [{ action, path }], apply };
}

/** From the plugin, so that it still holds once a project has been moved. */
const keyOf = (folder: string, { file }: Settings) => relative(folder, file).replaceAll(sep, '/');

function missing(folder: string): string[] {
  return existsSync(folder) ? [] : [folder, ...missing(dirname(folder))];
}
