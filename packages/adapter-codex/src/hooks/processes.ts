/** What no hook is told, and Codex's processes show: how it was started, and in how many terminals. */
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { argumentsOf } from '@carryon/adapter-kit/node';
import type { Env, HostSession } from '@carryon/core';
import { codexHome } from '../home.ts';
import { threadOf } from '../rollout/files.ts';

/** A `server` runs the sessions of many terminals, or of an IDE. */
type Role = 'terminal' | 'headless' | 'server';

const TAKES_VALUE = /^(?:-[acimpsC]|--(?:config|enable|disable|model|profile|sandbox|cd|add-dir|ask-for-approval))$/;

function procFile(pid: number | string, name: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8').split('\0');
  } catch {
    return [];
  }
}

function roleIn(args: string[]): Role {
  if (args.length === 0 || args.includes('app-server') || args.includes('mcp-server')) return 'server';
  const subcommand = args
    .slice(1)
    .find((each, before) => !each.startsWith('-') && !TAKES_VALUE.test(args[before] ?? ''));
  return /^(?:exec|e|review)$/.test(subcommand ?? '') ? 'headless' : 'terminal';
}

/** One that cannot be told is taken for a server, whose other sessions are left alone. */
export function roleOf(pid: number | undefined): Role {
  return pid === undefined ? 'server' : roleIn(argumentsOf(pid));
}

/** A Codex that the agent starts has the variable too, but not the settings that send its requests there. */
export function proxyOf(pid: number | undefined, { CARRYON_PROXY: address }: Env): string | undefined {
  return address && pid && argumentsOf(pid).some((each) => each.includes(`${address}/`)) ? address : undefined;
}

/** Whether a server's session is in the only terminal that is open on its repository. Only Linux can tell. */
export async function isOnlyTerminal({ cwd, transcript }: HostSession, env: Env): Promise<boolean | undefined> {
  // An IDE keeps several sessions open by itself.
  if ((await threadOf(transcript))?.originator !== 'codex-tui') return false;
  if (process.platform !== 'linux') return undefined;
  const root = repositoryOf(cwd);
  const terminals = readdirSync('/proc').filter((pid) => {
    const args = /^\d+$/.test(pid) ? procFile(pid, 'cmdline') : [];
    if (basename(args[0] ?? '') !== 'codex' || roleIn(args) !== 'terminal') return false;
    const variables = Object.fromEntries(procFile(pid, 'environ').map((each) => each.split(/=(.*)/s)));
    const mayBeElsewhere = args.some((each) => /^(?:-C|--cd|--worktree|resume$|fork$)/.test(each));
    return codexHome(variables) === codexHome(env) && (mayBeElsewhere || worksIn(pid, root));
  });
  return terminals.length === 1;
}

function worksIn(pid: string, root: string): boolean {
  try {
    return repositoryOf(readlinkSync(`/proc/${pid}/cwd`)) === root;
  } catch {
    return false;
  }
}

function repositoryOf(cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, '.git'))) return folder;
  return cwd;
}
