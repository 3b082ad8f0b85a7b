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

export interface ImportedEntry extends Item {
  type: 'entry';
  entry: NewEntry;
  /** It stays personal, even in an import for the team. */
  isPrivate?: boolean;
  /** Links to other items, by their `source`. `href` is how the body spells the link. */
  links?: { source: string; href?: string; isSuccessor?: boolean }[];
}

export interface ImportedPlan extends Item {
  type: 'plan';
  plan: NewPlan;
  reasoning: { at: string; text: string }[];
}

export interface ImportedSession extends Item {
  type: 'session';
  /** The harness's own id, where the tool kept it. */
  id: string;
  branch?: string;
  /** What the harness's transcript also holds. If that survives, it is preferred. */
  turns: Event[];
  /** What only the tool has, such as its handoff. */
  summaries: { id: string; at: string; text: string }[];
  /** Makes it a handoff, which can be replayed. */
  notes?: Notes;
}

/** One thing that another tool has stored, in carryon's terms. It is not masked yet. */
export type ImportItem =
  | ImportedEntry
  | ImportedPlan
  | ImportedSession
  | (Item & { type: 'tag'; tag: string; description: string })
  | { type: 'skipped'; source: string; reason: string };
