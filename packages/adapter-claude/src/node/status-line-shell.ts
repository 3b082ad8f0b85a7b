import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, powerShellCommand, shellCommand } from '@carryon/adapter-kit/node';
import type { Env } from '@carryon/core';

/** What a status line prints for `input`, in the shell that the client would run it in. */
export function runLine(env: Env, line: string, input: string): string {
  const shell = process.platform === 'win32' ? (gitBash(env) ?? powerShell(env)) : true;
  const { stdout } = spawnSync(line, { input, shell, env, encoding: 'utf8', stdio: ['pipe', 'pipe', 'inherit'] });
  return stdout?.trimEnd() ?? '';
}

/** A program and its arguments, as a line for that shell. */
export function lineOf(env: Env, words: string[]): string {
  return process.platform === 'win32' && !gitBash(env) ? powerShellCommand(words) : shellCommand(words);
}

/** On Windows the client runs a status line in Git Bash if it finds that, and else in PowerShell. */
function gitBash(env: Env): string | undefined {
  const beside = join(findProgram('git', env), '../../bin/bash.exe');
  return env.CLAUDE_CODE_GIT_BASH_PATH || (existsSync(beside) ? beside : undefined);
}

function powerShell(env: Env): string {
  return [findProgram('pwsh', env)].find(existsSync) ?? findProgram('powershell', env);
}
