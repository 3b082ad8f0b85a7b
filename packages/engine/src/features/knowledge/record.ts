import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CarryonError, quoted } from '@carryon/core';
import {
  appendLesson,
  type EntryHit,
  findEntry,
  type Lesson,
  type Library,
  recordLesson,
  type Saved,
  type Scope,
  similarEntries,
} from '@carryon/memory/internal/knowledge';
import { parentSession } from '../../archive/sessions.ts';
import { openForWriting } from '../../library/library.ts';
import { worktreePath } from '../../system/worktree.ts';
import type { ToolCall } from '../feature.ts';
import type { RecordInput } from './record-input.ts';

export interface RecordRequest extends Lesson {
  /** The entry to add it to. */
  update?: string;
  /** Makes an entry even if there are some like it. */
  new?: boolean;
  scope?: Scope;
}

export type Recorded = ({ outcome: 'created' | 'updated' } & Saved) | { outcome: 'similar'; similar: EntryHit[] };

/** A file is cited from the worktree's root, so that the citation holds in every clone. Anything else stays as typed. */
export function citation({ options }: Library, cwd: string, typed: string): string {
  const path = resolve(cwd, typed);
  return (existsSync(path) && worktreePath(options.worktree, path)) || typed;
}

/** Records a lesson, unless an entry may already cover it: then nothing is written, and the caller must choose. */
export async function record(library: Library, request: RecordRequest): Promise<Recorded> {
  const { update, new: isNew, scope = 'personal', ...lesson } = request;
  if (!lesson.what.trim()) throw new CarryonError('usage', 'There is nothing to record.', 'Say what was learned.');
  if (update !== undefined)
    return { outcome: 'updated', ...(await appendLesson(library, findEntry(library, update), lesson)) };
  const subject = library.options.mask([lesson.title, lesson.what, ...(lesson.tags ?? [])].join('\n'), false);
  const similar = isNew ? [] : await similarEntries(library, subject);
  if (similar.length > 0) return { outcome: 'similar', similar };
  return { outcome: 'created', ...(await recordLesson(library, scope, lesson)) };
}

/** `how` names the two ways to go on, as the caller would write them. */
export function describeRecorded(recorded: Recorded, how: { update: string; new: string }): string {
  if (recorded.outcome !== 'similar') {
    const { outcome, entry, remarks } = recorded;
    return [`${outcome === 'created' ? 'Recorded' : 'Added to'} ${entry.id}.`, ...remarks].join(' ');
  }
  return [
    'Nothing was recorded yet, as these entries may cover it:',
    ...recorded.similar.map(({ id, title, snippet }) => `- ${id}: ${title}\n  ${snippet}`),
    `If one says it already, stop. Otherwise repeat with ${how.update} to add to one, or with ${how.new}.`,
  ].join('\n');
}

/** The agent's tool. No harness asks the user before it runs, so it never writes in the checkout. */
export async function recordAsAgent(
  input: RecordInput,
  { services, cwd, place, sessionId }: ToolCall,
): Promise<string> {
  const library = await openForWriting(services, place);
  const target = input.update === undefined ? undefined : findEntry(library, input.update);
  if (target?.scope === 'team') {
    throw new CarryonError(
      'write-refused',
      `${target.id} is in the repository, where this tool does not write.`,
      'Use `carryon note record --update ID --what TEXT` in the shell, or pass `new` for a personal entry.',
    );
  }
  const session = sessionId ?? (await parentSession(services, place));
  const ref = input.ref?.map((path) => citation(library, cwd, path));
  const recorded = await record(library, { ...input, ref, session });
  return quoted(describeRecorded(recorded, { update: '`update`: ID', new: '`new`: true' }));
}
