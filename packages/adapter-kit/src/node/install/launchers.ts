/**
 * The scripts in a plugin's `bin` that run the carryon CLI. An upgrade of Node may remove the program that was recorded,
 * and with nvm carryon too. They then use the `node` on the PATH, or else the `carryon` there, if that is ours.
 */
import { isAbsolute, join } from 'node:path';
import { shellCommand } from './shell.ts';

export const LAUNCHER = 'bin/carryon';

const GONE = 'carryon: It is no longer where it was installed, and is not on the PATH. Install it again.';

/** A plugin's `bin` may be on the PATH too. Other tools have a `carryon` command, and ours is known by its help. */
const FROM_THE_PATH = `IFS=:
for folder in $PATH; do
  case $folder in /*) ;; *) continue ;; esac
  [ -x "$folder/carryon" ] && [ ! -f "$folder/../installed.json" ] || continue
  "$folder/carryon" --help </dev/null 2>&1 | grep -q 'keep its work across compaction' && exec "$folder/carryon" "$@"
done
echo '${GONE}' >&2
exit 127`;

function shellLauncher(command: readonly string[]): string {
  const [program = '', script = '', ...rest] = command;
  const run = (words: readonly string[], needed: string[]) =>
    [...needed.map((path) => `[ -f ${shellCommand([path])} ]`), `exec ${shellCommand(words)} "$@"`].join(' && ');
  const recorded = run(command, [program, script].filter(isAbsolute));
  const withOtherNode = isAbsolute(script) ? [run(['node', script, ...rest], [script])] : [];
  return `${['#!/bin/sh', recorded, ...withOtherNode, FROM_THE_PATH].join('\n')}\n`;
}

/**
 * The launcher for Windows, where no one shell can be counted on. It belongs in a folder at the top of a plugin. A hook's
 * script can require it for `answer(harness, input)`, which gives what to print, or undefined if carryon failed.
 */
export const NODE_LAUNCHER = String.raw`// Runs the carryon CLI: as it was recorded, or with this Node, or as npm has put it on the PATH. Do not edit.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { delimiter, isAbsolute, join } = require('node:path');

const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

function findCommand() {
  const { command = [] } = JSON.parse(textOf(join(__dirname, '../installed.json')) || '{}');
  const [program, script = ''] = command;
  if (program && [program, script].filter(isAbsolute).every(existsSync)) return command;
  if (isAbsolute(script) && existsSync(script)) return [process.execPath, ...command.slice(1)];
  for (const folder of (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)) {
    const [, target] = /"%~?dp0%?\\([^"]*\\bin\\carryon\.js)"/.exec(textOf(join(folder, 'carryon.cmd'))) ?? [];
    if (target) return [process.execPath, join(folder, target)];
  }
  return [];
}

function spawn(args, options) {
  const [program, ...first] = findCommand();
  return program ? spawnSync(program, [...first, ...args], options) : undefined;
}

exports.run = (args) => {
  const result = spawn(args, { stdio: 'inherit' });
  if (!result) console.error('${GONE}');
  process.exitCode = result?.status ?? 1;
};

exports.answer = (harness, input) => {
  const result = spawn(['hook', harness], { input, maxBuffer: Infinity });
  // PowerShell may pass the answer through a code page.
  const escaped = (character) => '\\u' + character.charCodeAt(0).toString(16).padStart(4, '0');
  return result?.status === 0 ? String(result.stdout).replace(/[^\0-~]/g, escaped) : undefined;
};

if (require.main === module) exports.run(process.argv.slice(2));
`;

/** It names no path, since a batch file is read in the console's code page, and starts no `node` of the project's. */
const BATCH_LAUNCHER =
  '@setlocal\r\n@for %%N in (node.exe) do @set "CARRYON_NODE=%%~$PATH:N"\r\n@"%CARRYON_NODE%" "%~dp0carryon.cjs" %*\r\n';

/** Each one's text, by its path in the plugin. */
export function launchers(command: readonly string[]): [name: string, text: string][] {
  const forWindows: [string, string][] = [
    [`${LAUNCHER}.cjs`, NODE_LAUNCHER],
    [`${LAUNCHER}.cmd`, BATCH_LAUNCHER],
  ];
  return [[LAUNCHER, shellLauncher(command)], ...(process.platform === 'win32' ? forWindows : [])];
}

/** The words that run carryon through the plugin in `folder`, with no shell. They outlast an upgrade of Node. */
export function launcherCommand(folder: string): [program: string, ...args: string[]] {
  return process.platform === 'win32' ? ['node', join(folder, `${LAUNCHER}.cjs`)] : [join(folder, LAUNCHER)];
}
