import { oneLine, type Place } from '@carryon/core';
import { isCurrent } from '@carryon/core/internal';
import type { Archive } from '../archive.ts';
import { foldSession } from '../session-state.ts';
import { shortPath } from './paths.ts';
import { workedSessions } from './worked.ts';

const KEY_FILES = 12;
const DECISIONS_EACH = 4;

/** What a newcomer to a project should know of its recent sessions. */
export interface Digest {
  /** The latest first. */
  sessions: { id: string; at: string; goal: string; decisions: string[]; next?: string }[];
  /** Those changed in the most sessions first. */
  files: { path: string; sessions: number; edits: number }[];
}

/** Sums up the last `limit` sessions that a person drove in a project, from their events and notes alone. */
export async function digest(archive: Archive, place: Place, limit = 8): Promise<Digest> {
  const { store } = archive;
  const recent = await workedSessions(store, { project: place.project, limit: limit * 10 });
  const attended = recent.filter(({ headless }) => !headless);
  const sessions: Digest['sessions'] = [];
  const files = new Map<string, Digest['files'][number]>();
  for (const session of (attended.length > 0 ? attended : recent).slice(0, limit)) {
    if (await archive.excludes(session)) continue;
    const handoff = await store.handoff(session.id);
    // A handoff with a predecessor also holds that one's work, which would then count twice.
    const folded = await foldSession(store, session.id, {
      saved: handoff && !handoff.predecessor && isCurrent(handoff.state) ? handoff : undefined,
    });
    const { state, notes } = await archive.masked({ state: folded.state, notes: handoff?.notes }, place);
    const decisions = [
      ...state.decisions.map(({ question, answer }) => `${question} → ${answer}`),
      ...(notes?.decisions ?? []),
    ];
    sessions.push({
      id: session.id,
      at: session.updatedAt,
      goal: oneLine((state.goal ?? state.prompts[0] ?? handoff?.state.request)?.text ?? '', 240),
      decisions: decisions.slice(-DECISIONS_EACH).map((decision) => oneLine(decision, 240)),
      next: notes?.next && oneLine(notes.next, 240),
    });
    for (const { path: full, edits } of state.files.filter((file) => file.edits > 0)) {
      const path = shortPath(full, session.worktree);
      const before = files.get(path) ?? { sessions: 0, edits: 0 };
      files.set(path, { path, sessions: before.sessions + 1, edits: before.edits + edits });
    }
  }
  return {
    sessions,
    files: [...files.values()].sort((a, b) => b.sessions - a.sessions || b.edits - a.edits).slice(0, KEY_FILES),
  };
}
