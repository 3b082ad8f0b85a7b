import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import type { Env } from '@carryon/core';
import type { ProjectShield } from '../../secrets/project-shield.ts';
import { readGit } from '../../system/git.ts';

export interface ShieldTrial {
  /** What is wrong with its settings, its key or its vault. */
  problems: unknown[];
  isEnabled: boolean;
  masksMadeUpSecret: boolean;
  /** What it masks of the paths, names and hashes that every session here needs to see. */
  harm: { what: string; placeholder: string }[];
}

const HARMLESS_VARIABLES = 'PWD OLDPWD HOME USERPROFILE PATH TMPDIR TEMP SHELL USER VIRTUAL_ENV'.split(' ');

/** It keeps nothing in the vault. */
export async function tryShield(shield: ProjectShield, cwd: string, env: Env): Promise<ShieldTrial> {
  const inspector = shield.inspector();
  const secret = ['ghp', randomBytes(18).toString('hex')].join('_');
  return {
    problems: [...shield.problems],
    isEnabled: shield.setup.config.shield.enabled,
    masksMadeUpSecret: !inspector.mask(`Deploy the shop with ${secret}`).text.includes(secret),
    harm: (await everydayTexts(shield.place.worktree, cwd, env)).flatMap(({ what, text }) =>
      inspector.mask(text).secrets.map(({ placeholder }) => ({ what, placeholder })),
    ),
  };
}

/** What any session shows of this machine and this project. */
async function everydayTexts(worktree: string, cwd: string, env: Env): Promise<{ what: string; text: string }[]> {
  const git = async (...args: string[]) => (await readGit(worktree, ...args)) ?? '';
  return [
    { what: "this folder's path", text: `${cwd}\n${worktree}` },
    ...HARMLESS_VARIABLES.map((name) => ({ what: name, text: `${name}=${env[name] ?? ''}` })),
    { what: 'the names of the files here', text: (await git('ls-files')) || readdirSync(worktree).join('\n') },
    { what: "the latest commits' hashes", text: await git('log', '-100', '--format=%H') },
    { what: 'the names of the branches', text: await git('branch', '--format=%(refname:short)') },
  ];
}
