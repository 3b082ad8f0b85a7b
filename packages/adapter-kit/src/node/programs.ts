import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { programPath } from '@carryon/core/internal';
import spawn from 'cross-spawn';

/** The last line of a `.cmd` that npm has written, with the arguments of the script's interpreter if it has one. */
const SHIM_CALL = /^(?:endLocal .* "%_prog%" (.*) )?"%dp0%\\([^"]+)" +%\*\s*$/m;
const SHIM_INTERPRETER = /SET "_prog=(\w+)"/;

/** What to start for a program on the PATH, and never one in the working folder. On Windows it may be a batch file. */
export function findProgram(name: string, env: NodeJS.ProcessEnv = process.env): string {
  return programPath(name, { platform: process.platform, env }, existsSync, ['.exe', '.cmd', '.bat']);
}

/**
 * What npm's `.cmd` would start. cmd.exe in between would prefer a `node` in the working folder, take no long argument and
 * no line break, and be all that ends when the program is killed.
 */
function behindShim(path: string, env?: NodeJS.ProcessEnv): [program: string, ...args: string[]] {
  const text = /\\.*\.cmd$/i.test(path) && existsSync(path) ? readFileSync(path, 'utf8') : '';
  const [, options = '', target] = SHIM_CALL.exec(text) ?? [];
  if (!target) return [path];
  const script = join(dirname(path), target);
  const [, interpreter] = SHIM_INTERPRETER.exec(text) ?? [];
  return interpreter ? [findProgram(interpreter, env), ...(options.match(/\S+/g) ?? []), script] : [script];
}

/** As Node's `spawn`, for what {@link findProgram} finds. It throws if another batch file would be given a line break. */
export function startProgram(name: string, args: string[], options: SpawnOptions): ChildProcess {
  const [program, ...first] = behindShim(findProgram(name, options.env), options.env);
  return spawn(program, [...first, ...args], options);
}
