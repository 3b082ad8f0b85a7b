import type { Place } from '@carryon/core';
import type { BinaryConsent } from '../sharing/public-patch.ts';
import type { Exported } from '../sharing/share.ts';
import type { Patch } from '../snapshot/capture.ts';

/** A handoff that was asked for, whether it is the user's own or a file that someone shared. */
export interface Replayable {
  sessionId: string;
  isShared: boolean;
  /** The worktree that it is checked against: the present one, unless that belongs to another project. */
  place: Place;
  /** Its whole baton, or an empty string. With `to`, that counts as a delivery to that session. */
  baton(to?: string): Promise<string>;
  /** All of it, checked against the present: as Markdown, and as data. */
  show(): Promise<{ markdown: string; data: object }>;
  /** As it may leave this machine. */
  export(binaries: BinaryConsent): Promise<Exported>;
  patch(): Promise<Patch | undefined>;
}
