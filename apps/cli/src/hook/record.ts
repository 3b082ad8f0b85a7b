/**
 * How hooks find their engine: a small file for each, named after all that the engine was set up from. Whoever makes
 * the file starts the engine, and an engine whose file is gone ends. Every hook loads this, so it imports little.
 */
import { lstatSync, readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';

export interface EngineRecord {
  id: string;
  /** The session that it was started for. */
  session: string;
  /** Absent while it is starting. */
  listening?: Listener;
}

export interface Listener {
  pid: number;
  address: string;
}

/** What a shell or a harness changes from one hook of a session to the next. No engine is set up from these. */
const PASSING = /^(?:_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|TRACEPARENT|CLAUDE_ENV_FILE|CLAUDE_EFFORT)$/;

export const lastingVariables = (env: NodeJS.ProcessEnv) => Object.entries(env).filter(([name]) => !PASSING.test(name));

/** In the data folder that the engine's `findHome` gives. It is relative if the user's setting is. */
export function recordsFolder(env: NodeJS.ProcessEnv): string {
  return join(env.CARRYON_HOME || envPaths('carryon', { suffix: '' }).data, 'engines');
}

/** It changes whenever the file does, even in an upgrade: npm gives every file the same time of modification. */
export function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino}:${size}:${ctimeMs}`;
  } catch {
    return '';
  }
}

/** Every build writes every file of the bundle anew. */
export const buildStamp = () => stampOf(join(__dirname, 'main.cjs'));

/** Two multiplicative hashes of 32 bits. Loading `node:crypto` would cost a hook more than all the rest of its work. */
function digest(text: string): string {
  let [first, second] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    first = Math.imul(first ^ text.charCodeAt(index), 0x01000193);
    second = Math.imul(second ^ (second >>> 15) ^ text.charCodeAt(index), 0x5bd1e995);
  }
  return `${(first >>> 0).toString(36)}-${(second >>> 0).toString(36)}`;
}

/** Hooks share an engine only if they have the same machine, Node, build of carryon, harness and environment. */
export function recordPath(harness: string, env: NodeJS.ProcessEnv): string {
  const variables = lastingVariables(env).map((variable) => variable.join('='));
  const setup = [hostname(), process.execPath, process.version, __dirname, buildStamp(), harness, ...variables.sort()];
  return join(recordsFolder(env), digest(setup.join('\0')));
}

/** Undefined also for one that is being written. */
export function readRecord(path: string): EngineRecord | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

/**
 * Whether it is still the user's own process that could be listening there. Once a temporary folder has been cleared
 * away, or a pipe's owner has died, another user could take its name.
 */
export function isOwn({ pid, address }: Listener): boolean {
  try {
    if (process.platform === 'win32') return process.kill(pid, 0);
    const folder = lstatSync(dirname(address));
    return folder.isDirectory() && folder.uid === process.getuid?.() && (folder.mode & 0o077) === 0;
  } catch {
    return false;
  }
}
