import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CarryonError } from '@carryon/core';
import { replaceFile } from '@carryon/memory/internal';
import * as z from 'zod';
import { parseSettings } from '../config/load.ts';
import { readText } from '../system/files.ts';
import type { Home } from '../system/home.ts';

const Enrolment = z.object({
  project: z.string(),
  url: z.string(),
  /** Where the user joined. */
  worktree: z.string(),
  /** Its id is a name from git's config, which any repository could claim. So only that worktree is enrolled. */
  isNamed: z.boolean().optional(),
  /** The only one that it may go to. If absent, the next contact with the server settles it. */
  tenant: z.string().optional(),
});
export type Enrolment = z.infer<typeof Enrolment>;

/** A server that has a project's sessions and is told nothing more, by its `serverKey` and its name for people. */
const Departure = z.object({ project: z.string(), key: z.string(), server: z.string() });

const Enrolments = z.object({
  version: z.literal(1),
  projects: z.array(Enrolment),
  left: z.array(Departure).default([]),
});
type Enrolments = Omit<z.infer<typeof Enrolments>, 'version'>;

/** Only `carryon team join` adds to it, and nothing in a repository is read in its place. It may hold passwords. */
const fileIn = ({ dataDir }: Home) => join(dataDir, 'teams.json');

export function readEnrolments(home: Home): Enrolments {
  const path = fileIn(home);
  if (!existsSync(path)) return { projects: [], left: [] };
  try {
    return parseSettings(Enrolments, readText(path), path);
  } catch (error) {
    if (!CarryonError.is(error)) throw error;
    const remedy = 'Nothing is sent until it is mended. Delete it, and run `carryon team join` again.';
    throw new CarryonError('enrolments-invalid', error.message, remedy);
  }
}

export function writeEnrolments(home: Home, change: Partial<Enrolments>): void {
  const enrolments = { version: 1, ...readEnrolments(home), ...change };
  mkdirSync(home.dataDir, { recursive: true, mode: 0o700 });
  replaceFile(fileIn(home), `${JSON.stringify(enrolments, null, 2)}\n`, { mode: 0o600 });
}
