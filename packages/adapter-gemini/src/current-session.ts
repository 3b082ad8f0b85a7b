import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Env } from '@carryon/core';
import { pathKey } from '@carryon/core/internal';
import { chatFolders, namesIn, projectOf } from './home.ts';

const SESSIONS_TRIED = 5;
const END_BYTES = 1 << 16;

/**
 * Gemini CLI tells a command only that it is run from some session. That is taken to be the one in this folder that is
 * waiting for carryon, or else the one that was written to last.
 */
export function currentSession(env: Env): string | undefined {
  if (env.GEMINI_CLI !== '1') return undefined;
  // PowerShell sets no PWD.
  const here = pathKey(`${env.PWD ?? process.cwd()}${sep}`);
  const logs = chatFolders(env)
    .filter((chats) => here.startsWith(pathKey(`${projectOf(chats)}${sep}`)))
    .flatMap((chats) => namesIn(chats).map((name) => join(chats, name)))
    .flatMap((path) => {
      const stat = path.endsWith('.jsonl') ? statSync(path, { throwIfNoEntry: false }) : undefined;
      return stat ? { path, size: stat.size, writtenAt: stat.mtimeMs } : [];
    })
    .sort((a, b) => b.writtenAt - a.writtenAt)
    .slice(0, SESSIONS_TRIED);
  const log = logs.find(({ path, size }) => awaitsCarryon(textAt(path, size - END_BYTES))) ?? logs[0];
  // Even with no id, the command must count as the agent's, which may not loosen the shield.
  return (log && /"sessionId":"([^"]+)"/.exec(textAt(log.path, 0))?.[1]) || 'unknown-gemini-session';
}

function awaitsCarryon(tail: string): boolean {
  const response = tail.split('\n').findLast((line) => line.includes('"type":"gemini"'));
  return /carryon.*"status":"scheduled"/.test(response ?? '');
}

function textAt(path: string, offset: number): string {
  const buffer = Buffer.alloc(END_BYTES);
  const file = openSync(path, 'r');
  try {
    return buffer.toString('utf8', 0, readSync(file, buffer, 0, END_BYTES, Math.max(offset, 0)));
  } finally {
    closeSync(file);
  }
}
