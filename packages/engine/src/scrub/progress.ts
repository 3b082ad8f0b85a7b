import { existsSync, mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { replaceFile } from '@carryon/memory/internal';
import * as z from 'zod';
import { fileNameFor, readText } from '../system/files.ts';
import type { Home } from '../system/home.ts';
import type { Known } from './known.ts';

/** How far the archive has been masked with one rule or value. With neither field, wholly. */
const Mark = z.object({
  /** When everything is to be read for it, in milliseconds since the epoch. */
  dueAt: z.number().optional(),
  /** A process that does not know it has stored something since. */
  isLapsed: z.boolean().optional(),
});

const Progress = z.object({
  /** By digest. One that is absent is new. */
  marks: z.record(z.string(), Mark).default({}),
  /** All that has been let through since everything was last read. */
  exemptions: z.array(z.string()).default([]),
  /** Whether every call and result has passed the screen, which early releases did not have for the archive. */
  isScreened: z.boolean().default(false),
  /** A reading of everything that is under way: what it has masked with throughout, and how far it has come. */
  pass: z
    .object({
      covers: z.array(z.string()),
      exemptions: z.array(z.string()),
      at: z.object({ session: z.number(), position: z.number() }),
    })
    .optional(),
  stale: z.array(z.object({ sessionId: z.string(), events: z.array(z.string()), isScreened: z.boolean() })).default([]),
  /** Text has been replaced, and is still in the store's files. */
  isUnpurged: z.boolean().default(false),
  /** The process that is at it, and when it last showed that. */
  worker: z.object({ pid: z.number(), at: z.number() }).optional(),
});
export type Progress = z.infer<typeof Progress>;

/**
 * How far one project's archive has been masked, shared by all processes. It holds no text. Writers take no lock: one
 * that overwrites another's news makes work be done twice, and so does a file that is lost or damaged.
 */
export class ProgressFile {
  readonly #path: string;

  constructor({ dataDir, storeFile, localFile }: Home, project: string) {
    const store = storeFile === localFile ? '' : ` ${basename(storeFile)}`;
    this.#path = join(dataDir, 'scrubbed', `${fileNameFor(project + store)}.json`);
  }

  exists(): boolean {
    return existsSync(this.#path);
  }

  read(): Progress {
    try {
      return Progress.parse(JSON.parse(readText(this.#path)));
    } catch {
      return Progress.parse({});
    }
  }

  /** Writes only if `change` has changed something. */
  update(change: (progress: Progress) => void): Progress {
    const progress = this.read();
    const before = JSON.stringify(progress);
    change(progress);
    const after = JSON.stringify(progress);
    if (after === before) return progress;
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    replaceFile(this.#path, after, { mode: 0o600, fsync: false });
    return progress;
  }
}

export const digestsOf = ({ rules, values }: Known) => [...rules, ...values.keys()];

/** Notes that everything has been read, with these rules and values known and these exemptions made. */
export function notePass(progress: Progress, covers: string[], exemptions: string[]): void {
  for (const digest of covers) progress.marks[digest] = {};
  Object.assign(progress, { exemptions, isScreened: true, pass: undefined });
}

/** Notes that a process has stored something, which may hold whatever it does not know or lets through. */
export function noteStored(progress: Progress, known: Known, dueAt: number): void {
  const own = new Set(digestsOf(known));
  for (const [digest, mark] of Object.entries(progress.marks))
    if (!own.has(digest)) progress.marks[digest] = { dueAt: mark.dueAt ?? dueAt, isLapsed: true };
  progress.exemptions = [...new Set([...progress.exemptions, ...known.exemptions])];
}

/** The values that are to be looked up in the index, by their digests. */
export function valuesToLookUp({ marks }: Progress, { values }: Known): Map<string, string> {
  return new Map([...values].filter(([digest]) => !marks[digest] || marks[digest].isLapsed));
}

/** Whether everything is to be read by the time `now`. */
export function isPassDue({ marks, exemptions, isScreened }: Progress, known: Known, now: number): boolean {
  return (
    !isScreened ||
    known.rules.some((digest) => !marks[digest]) ||
    exemptions.some((digest) => !known.exemptions.includes(digest)) ||
    digestsOf(known).some((digest) => (marks[digest]?.dueAt ?? Number.NaN) <= now)
  );
}
