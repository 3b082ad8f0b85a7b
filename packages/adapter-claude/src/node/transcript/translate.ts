import { stableId } from '@carryon/adapter-kit/node';
import { type Draft, type Event, type SessionFacts, timestampOf } from '@carryon/core';
import { type Branches, beginTurn, followRecord } from './branches.ts';
import { type Conversation, draftsOf } from './messages.ts';
import type { TranscriptRecord } from './records.ts';

/** Everything that translating the next record depends on. It is saved in the cursor, so any split reads the same. */
export interface Thread extends Conversation {
  session: SessionFacts;
  branches: Branches;
  /** The time of the last record that had one. */
  at: string;
  /** The last event of the main conversation. */
  last: string | null;
  /** The latest records, with their times. */
  recent: [uuid: string, at: string][];
  /** This is one of the subagents that early versions ran only to warm the prompt cache. */
  warmup?: boolean;
}

export function newThread(sessionId: string, at: string): Thread {
  return { session: { id: sessionId }, branches: { turns: [] }, calls: [], early: [], recent: [], at, last: null };
}

/** The events in one record, whose text is `line`. Advances `thread`. */
export function translate(record: TranscriptRecord, line: string, thread: Thread): Event[] {
  const agent = record.isSidechain ? (record.agentId ?? 'sidechain') : undefined;
  noteFacts(record, thread);
  const recordKey = record.uuid ?? stableId(line);
  const drafts = draftsOf(record, recordKey, thread);
  const idOf = (key: string) => stableId('claude', thread.session.id, key);
  const finish = (draft: Draft, index: number): Event => {
    const { key = `${recordKey}#${index}`, ...fields } = draft;
    if (fields.kind === 'result') fields.call = idOf(fields.call);
    return { id: idOf(key), at: thread.at, agent, ...fields };
  };
  if (agent) return inSubagent(drafts, thread).map(finish);

  const isPrompt = drafts[0]?.kind === 'prompt';
  const rewind = followRecord(thread.branches, record, isPrompt || drafts[0]?.kind === 'compaction');
  if (isPrompt) beginTurn(thread.branches, record, rewind ? rewind.to : thread.last);
  const events = drafts.map(finish);
  if (rewind) events.unshift(finish({ kind: 'rewind', ...rewind }, -1));
  thread.last = events.at(-1)?.id ?? thread.last;
  return events;
}

/** What a subagent is told comes from its parent, never from a person. */
function inSubagent(drafts: Draft[], thread: Thread): Draft[] {
  if (drafts[0]?.kind === 'prompt') thread.warmup = drafts[0].text === 'Warmup';
  if (thread.warmup) return [];
  return drafts.map((draft) =>
    draft.kind === 'prompt' ? { kind: 'notice', topic: 'agent', text: draft.text } : draft,
  );
}

/** Some versions wrote only the answer to a warm-up: a subagent's greeting that follows nothing. */
export function isWarmUpAnswer({ isSidechain, parentUuid }: TranscriptRecord, events: Event[]): boolean {
  return isSidechain === true && parentUuid === null && events.every(({ kind }) => kind === 'reply');
}

function noteFacts({ timestamp, cwd, gitBranch, entrypoint, isSidechain }: TranscriptRecord, thread: Thread): void {
  if (timestamp && timestamp !== thread.at) thread.at = timestampOf(timestamp) ?? thread.at;
  // The agent moves around, and subagents have worktrees of their own. A session belongs where it began.
  thread.session.cwd ??= cwd;
  if (isSidechain) return;
  if (gitBranch && gitBranch !== 'HEAD') thread.session.branch = gitBranch;
  if (entrypoint && thread.session.headless !== false) thread.session.headless = entrypoint.startsWith('sdk');
}
