import type { Event, Notes } from '@carryon/core';
import type { NewEntry } from './entries/draft.ts';
import type { NewPlan } from './plans/write.ts';

/** Whose an item is: the project's in a folder, one that is known only by a folder's name, or every project's. */
export type Origin = { folder: string } | { name: string } | { global: true };

interface Item {
  /** Its file or row in the other tool's store. With its origin, it identifies an entry or a plan for good. */
  source: string;
  origin: Origin;
}

/** It leads to another item by its `source`, or to a `file` by its absolute path. `href` is how the text spells it. */
export type ImportedLink = { href?: string } & ({ source: string; isSuccessor?: boolean } | { file: string });

export interface ImportedEntry extends Item {
  type: 'entry';
  entry: NewEntry;
  /** It stays personal, even in an import for the team. */
  isPrivate?: boolean;
  links?: ImportedLink[];
}

export interface ImportedPlan extends Item {
  type: 'plan';
  plan: NewPlan;
  links?: ImportedLink[];
  reasoning: { at: string; text: string }[];
}

export interface ImportedSession extends Item {
  type: 'session';
  /** The harness's own id, where the tool kept it. */
  id: string;
  /** The id that an earlier release gave it. What came in under that does not come again. */
  formerId?: string;
  branch?: string;
  /** What the harness's transcript also holds. If that survives, it is preferred. */
  turns: Event[];
  /** What only the tool has, such as its handoff. One that `isRaw` is searched, and never quoted in a baton. */
  summaries: { id: string; at: string; text: string; isRaw?: boolean }[];
  /** They make it a handoff, which can be replayed. With no transcript, a summary stands for the agent's last message. */
  notes?: Notes;
  /** Present if the tool wrote this for a successor. */
  handoff?: {
    at: string;
    /** The tool would have given it to the next session. */
    isPending: boolean;
    /** Uncommitted changes since the commit `head`, as `git diff` prints them. */
    patch?: { head: string; text: string };
  };
}

/** One thing that another tool has stored, in carryon's terms. It is not masked yet. */
export type ImportItem =
  | ImportedEntry
  | ImportedPlan
  | ImportedSession
  | (Item & { type: 'tag'; tag: string; description: string })
  | { type: 'skipped'; source: string; reason: string };
