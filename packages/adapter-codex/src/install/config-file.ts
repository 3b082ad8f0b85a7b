/** The user's `config.toml`. Edits add and remove one table as text, and so leave the rest as it was. */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { member } from '@carryon/adapter-kit';
import { type InstallStep, launcherCommand, saveSettings } from '@carryon/adapter-kit/node';
import { CarryonError, type InstallPlan } from '@carryon/core';
import { parse, stringify, TomlError } from 'smol-toml';

const NOTHING: InstallPlan = { changes: [], apply() {} };
/** Ours, or one that Codex has added under it. */
const TABLE = String.raw`\[mcp_servers\.carryon(?:\.[^\]\n]+)?\].*(?:\r?\n[^[#\r\n].*)*`;
/** With the line breaks that came with it: one before it, and one after it unless the file ended without one. */
const OUR_TABLES = new RegExp(String.raw`\r?\n${TABLE}$|(?<=^|\n)(?:\r?\n)?${TABLE}\r?\n`, 'g');
/** Codex gives a server no variables but those that are named. */
const VARIABLES = ['CARRYON_HOME', 'CODEX_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME'];

const textOf = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
const serverIn = (config: unknown) => member(member(config, 'mcp_servers'), 'carryon');

const conflict = (path: string, cause: string) =>
  new CarryonError(
    'install-conflict',
    `A file of settings, ${path}, cannot be ${cause}.`,
    'Correct it, then try again. Nothing was changed.',
  );

export function readConfig(path: string, text = textOf(path) ?? '', doing = 'read'): Record<string, unknown> {
  try {
    return parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message shows the lines around, which may hold a key.
    throw conflict(path, `${doing}: ${error.message.split('\n')[0]}, at line ${error.line}`);
  }
}

/** Registers the plugin in `folder` as an MCP server. One of that name that the user has set up is left alone. */
export function mcpServerStep(path: string, folder: string): InstallStep {
  const [command, ...first] = launcherCommand(folder);
  const args = [...first, 'mcp'];
  const saving = (text: string | undefined, action: 'add' | 'edit'): InstallPlan => ({
    changes: [{ action, path }],
    apply: () => (text === undefined ? rmSync(path) : saveSettings(path, text)),
  });
  return {
    paths: [path],
    planInstall() {
      if (serverIn(readConfig(path))) return NOTHING;
      const before = textOf(path);
      const table = stringify({ mcp_servers: { carryon: { command, args, env_vars: VARIABLES } } });
      const lineBreak = before?.includes('\r\n') ? '\r\n' : '\n';
      const added = table.trim().replaceAll('\n', lineBreak);
      const after = before === undefined ? added : before + lineBreak + added;
      const ending = before === undefined || before.endsWith('\n') ? lineBreak : '';
      readConfig(path, after, 'given the table [mcp_servers.carryon]');
      return saving(after + ending, before === undefined ? 'add' : 'edit');
    },
    planUninstall() {
      const before = textOf(path);
      if (!before?.includes('mcp_servers.carryon')) return NOTHING;
      const config = readConfig(path);
      const words = ['command', 'args'].flatMap((key) => member(serverIn(config), key));
      if (![command, ...first].every((word, index) => word === words[index])) return NOTHING;
      const after = before.replace(OUR_TABLES, '');
      if (!isDeepStrictEqual(withoutServer(readConfig(path, after)), withoutServer(config)))
        throw conflict(path, 'rid of the table [mcp_servers.carryon] without changing more');
      return saving(after === '' && before.startsWith('[') ? undefined : after, 'edit');
    },
  };
}

function withoutServer({ mcp_servers, ...rest }: Record<string, unknown>) {
  const { carryon: _, ...others } = Object(mcp_servers);
  return [rest, others];
}
