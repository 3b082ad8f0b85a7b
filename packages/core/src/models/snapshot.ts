import * as z from 'zod';
import { Timestamp } from './event.ts';

const path = z.string().min(1).describe("From the worktree's root, with forward slashes");

export const FileSymbol = z.object({
  name: z.string(),
  kind: z.enum(['function', 'class', 'type', 'value']),
  exported: z.boolean().optional(),
});
export type FileSymbol = z.infer<typeof FileSymbol>;

export const SeenFile = z
  .object({
    path,
    stamp: z.string().optional().describe('Its size and times on this disk; absent if the file did not exist'),
    digest: z
      .string()
      .optional()
      .describe('Of its content. A file with a secret has none, since guesses could be checked against it.'),
    language: z.string().optional(),
    summary: z.string().optional(),
    symbols: z.array(FileSymbol).optional().describe('Absent until the file has been parsed'),
  })
  .describe('A file that the session used, as it was when the snapshot was taken');
export type SeenFile = z.infer<typeof SeenFile>;

export const PatchedFile = z.object({
  path,
  change: z.enum(['added', 'modified', 'deleted']),
  endings: z.literal('crlf').optional().describe('The file has CRLF where git, and so the patch, has LF'),
});
export type PatchedFile = z.infer<typeof PatchedFile>;

export const Omission = z.object({
  path,
  reason: z.enum(['size', 'filter', 'submodule', 'secret', 'ignored', 'binary', 'link']),
});
export type Omission = z.infer<typeof Omission>;

export const PatchContents = z.object({
  files: z.array(PatchedFile).default([]),
  omitted: z.array(Omission).default([]).describe('Files that the session touched and the patch lacks'),
});
export type PatchContents = z.infer<typeof PatchContents>;

export const Snapshot = z
  .object({
    takenAt: Timestamp,
    position: z.number().describe("How far into the session's events its commands have been followed"),
    root: z.string().describe('The worktree'),
    branch: z.string().optional().describe('Absent outside git, and on a detached HEAD'),
    head: z.string().optional().describe('Absent outside git, and before the first commit'),
    underWay: z.enum(['merge', 'rebase', 'cherry-pick', 'revert']).optional(),
    files: z.array(SeenFile).describe('The latest used first. The first 50 that existed are the working set.'),
    patch: PatchContents.extend({
      sealed: z.object({ base64: z.string() }).optional().describe('The changes since `head`, encrypted'),
    }).optional(),
    problem: z.string().optional().describe('Why the patch is absent or incomplete'),
  })
  .describe('The worktree as a session left it');
export type Snapshot = z.infer<typeof Snapshot>;

export const WORKING_SET_SIZE = 50;

/** The files that a session used most recently, the latest first. */
export function workingSet(snapshot: Pick<Snapshot, 'files'> | undefined): SeenFile[] {
  return snapshot?.files.filter(({ stamp }) => stamp !== undefined).slice(0, WORKING_SET_SIZE) ?? [];
}
