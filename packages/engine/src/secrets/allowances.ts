import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { replaceFile } from '@carryon/memory/internal';
import * as z from 'zod';
import { parseSettings } from '../config/load.ts';
import { readText } from '../system/files.ts';
import type { Home } from '../system/home.ts';

const Allowances = z.object({
  /** Placeholders whose values are no secrets. */
  allow: z.array(z.string()).default([]),
  grants: z.array(z.object({ placeholder: z.string(), program: z.string() })).default([]),
  /** A digest of the repository's ignore file as it was when the user trusted it. */
  trusted: z.string().optional(),
});
/** How the user has loosened the shield for one project. It is kept outside the repository, which cannot change it. */
export type Allowances = z.infer<typeof Allowances>;

const AllowancesFile = z.object({
  version: z.literal(1).default(1),
  projects: z.record(z.string(), Allowances).default({}),
});

export const allowancesFile = (home: Home) => join(home.configDir, 'allowances.json');

function readAll(home: Home) {
  const path = allowancesFile(home);
  return parseSettings(AllowancesFile, existsSync(path) ? readText(path) : '', path);
}

export const NO_ALLOWANCES: Allowances = { allow: [], grants: [] };

/** `projects` are the ids that one project has had, its present one first. */
export function readAllowances(home: Home, projects: readonly string[]): Allowances {
  const all = readAll(home).projects;
  return projects.map((id) => all[id]).find(Boolean) ?? NO_ALLOWANCES;
}

export function updateAllowances(
  home: Home,
  projects: readonly [string, ...string[]],
  change: (present: Allowances) => Allowances,
): void {
  const file = readAll(home);
  file.projects[projects[0]] = change(readAllowances(home, projects));
  mkdirSync(dirname(allowancesFile(home)), { recursive: true, mode: 0o700 });
  replaceFile(allowancesFile(home), `${JSON.stringify(file, null, 2)}\n`, { mode: 0o600 });
}
