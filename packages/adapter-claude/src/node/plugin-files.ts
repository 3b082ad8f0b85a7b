import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { shellCommand } from './shell.ts';

const RECORD = 'installed.json';
export const LAUNCHER = join('bin', 'carryon');

/** Kept inside the installed plugin. The mod reads `command` from it. */
const InstallRecord = z.object({
  command: z.array(z.string()),
  mod: z.boolean(),
  /** Folders above the plugin that the installer had to make, innermost first. */
  created: z.array(z.string()),
});
type InstallRecord = z.infer<typeof InstallRecord>;

const Manifest = z.object({ version: z.string() });

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

function readJson<Value>(schema: z.ZodType<Value>, path: string): Value | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

export function readRecord(folder: string): (InstallRecord & { version: string }) | undefined {
  const record = readJson(InstallRecord, join(folder, RECORD));
  const manifest = readJson(Manifest, join(folder, '.claude-plugin', 'plugin.json'));
  return record && { ...record, version: manifest?.version ?? 'unknown' };
}

export function holds(folder: string, files: Map<string, string>): boolean {
  return [...files].every(
    ([name, text]) => existsSync(join(folder, name)) && readFileSync(join(folder, name), 'utf8') === text,
  );
}

/** The text of each file of an installed plugin, by its path there. */
export function pluginFiles(
  record: InstallRecord,
  source = fileURLToPath(new URL('../plugin', import.meta.url)),
): Map<string, string> {
  const { command, mod } = record;
  const names = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(join(source, name)).isFile(),
  );
  const files = new Map(names.map((name) => [name, readFileSync(join(source, name), 'utf8')]));
  files.set(RECORD, json(record));
  // The client puts a plugin's bin folder on the agent's PATH, so the commands that a baton names always work.
  files.set(LAUNCHER, `#!/bin/sh\nexec ${shellCommand(command)} "$@"\n`);
  if (process.platform === 'win32')
    files.set(`${LAUNCHER}.cmd`, `@${command.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ')} %*\r\n`);
  if (!mod) {
    const hooks = join('hooks', 'hooks.json');
    files.set(hooks, json({ ...JSON.parse(files.get(hooks) ?? ''), modules: undefined }));
    files.delete(join('hooks', 'mod.js'));
    // The mod offers the memory tools itself. Without it they take a process of their own.
    files.set(
      '.mcp.json',
      json({ mcpServers: { carryon: { command: command[0], args: [...command.slice(1), 'mcp'] } } }),
    );
  }
  return files;
}
