// Runs the carryon CLI: as it was recorded, or with this Node, or as npm has put it on the PATH. Do not edit.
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
  if (!result) console.error('carryon: It is no longer where it was installed, and is not on the PATH. Install it again.');
  process.exitCode = result?.status ?? 1;
};

exports.answer = (harness, input) => {
  const result = spawn(['hook', harness], { input, maxBuffer: Infinity });
  // PowerShell may pass the answer through a code page.
  const escaped = (character) => '\\u' + character.charCodeAt(0).toString(16).padStart(4, '0');
  return result?.status === 0 ? String(result.stdout).replace(/[^\0-~]/g, escaped) : undefined;
};

if (require.main === module) exports.run(process.argv.slice(2));
