import { mkdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import spawn from 'cross-spawn';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const manifestOf = (folder: string) => JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));

type Env = Record<string, string | undefined>;

/** What a program prints, or an error with all that it said. */
export function run(program: string, args: string[], options: { cwd: string; env?: Env; input?: string }): string {
  const { status, stdout, stderr, error } = spawn.sync(program, args, { ...options, encoding: 'utf8' });
  if (status === 0) return stdout;
  throw new Error(`${program} ${args.join(' ')} failed in ${options.cwd}: ${error ?? ''}\n${stdout}\n${stderr}`);
}

/** npm under one Node, with the user's registry and cache, and with nothing of the checkout within its reach. */
export class Npm {
  readonly env: Env;

  constructor(
    readonly node: string,
    prebuilds: string,
  ) {
    const isFromNpmRun = (name: string) => /^(?:npm_(?!config_(?:registry|cache|userconfig)$)|NODE$|PATH$)/i.test(name);
    const path = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isFromNpmRun(name))),
      PATH: [dirname(node), ...path].join(delimiter),
      npm_config_prefer_offline: 'true',
      npm_config_audit: 'false',
      npm_config_fund: 'false',
      npm_config_better_sqlite3_local_prebuilds: prebuilds,
    };
  }

  run(cwd: string, ...args: string[]): string {
    return run('npm', args, { cwd, env: this.env });
  }
}

/**
 * better-sqlite3 12 downloads its addon from GitHub, and else compiles it for minutes. This offers it the one that the
 * checkout has, in the same form. It fits this Node alone.
 */
export function offerPrebuiltAddon(folder: string): void {
  const { version } = manifestOf('node_modules/better-sqlite3');
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  mkdirSync(folder, { recursive: true });
  run('tar', ['-czf', name, '-C', join(ROOT, 'node_modules/better-sqlite3'), 'build/Release/better_sqlite3.node'], {
    cwd: folder,
  });
}
