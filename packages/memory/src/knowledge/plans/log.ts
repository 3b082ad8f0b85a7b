import { join } from 'node:path';
import * as z from 'zod';
import type { Archive } from '../../archive.ts';
import { FOREVER } from '../../privacy/tombstones.ts';
import { eventPages } from '../../session-state.ts';
import { shortPath } from '../../views/paths.ts';
import { Journal } from '../files/journal.ts';
import type { Library } from '../library.ts';

/** A worktree takes a plan up or puts it down, or someone says why they did what they did. */
const Line = z.object({
  type: z.enum(['start', 'stop', 'reasoning']),
  at: z.string(),
  plan: z.string(),
  worktree: z.string(),
  text: z.string().optional(),
});
type Line = z.infer<typeof Line>;

export const journalOf = ({ options }: Library) => new Journal(join(options.projectDir, 'plan-log.jsonl'), Line);

/** Adds to a plan's log, which is outside the checkout also for the team's plans. Hold the lock. */
export function logPlan(library: Library, plan: string, type: Line['type'], text?: string, at = library.now()): void {
  const { worktree, mask } = library.options;
  journalOf(library).add({ type, at: at.toISOString(), plan, worktree, text: text && mask(text, false) });
}

/** With each plan's id as it is now shown: its name may since have turned out to hold a secret. */
function linesOf(library: Library): Line[] {
  const lines = journalOf(library).lines();
  const ids = new Map([...new Set(lines.map(({ plan }) => plan))].map((id) => [id, library.plans.personal.shown(id)]));
  return lines.map((line) => ({ ...line, plan: ids.get(line.plan) ?? line.plan }));
}

/** The times during which each worktree worked on each plan. It works on one at a time. */
function spansIn(lines: Line[]) {
  const spans: { plan: string; worktree: string; from: string; to?: string }[] = [];
  for (const { type, at, plan, worktree } of lines) {
    if (type === 'reasoning') continue;
    for (const span of spans) {
      if (type === 'start' ? span.worktree === worktree : span.plan === plan) span.to ??= at;
    }
    if (type === 'start') spans.push({ plan, worktree, from: at });
  }
  return spans;
}

export function currentPlanId(library: Library): string | undefined {
  const spans = spansIn(linesOf(library));
  return spans.find(({ worktree, to }) => worktree === library.options.worktree && !to)?.plan;
}

export interface LogItem {
  type: 'reasoning' | 'edits' | 'compaction';
  at: string;
  text: string;
  sessionId?: string;
  /** The last event that it stands for. */
  id?: string;
}

/**
 * A plan's context log, the oldest first: the reasoning that was added, among the edits and compactions of the sessions
 * that worked on it. Those are read from the archive, so what the user has had forgotten is gone from here too.
 */
export async function contextLog(library: Library, archive: Archive, plan: string): Promise<LogItem[]> {
  const lines = linesOf(library);
  const items: LogItem[] = lines
    .filter((line) => line.plan === plan && line.type === 'reasoning')
    .map(({ at, text = '' }) => ({ type: 'reasoning', at, text }));

  for (const { worktree, from, to = FOREVER } of spansIn(lines).filter((span) => span.plan === plan)) {
    for (const { id: sessionId, startedAt, updatedAt } of await archive.store.sessions({ worktree })) {
      if (updatedAt >= from && startedAt < to)
        items.push(...(await happenings(archive, sessionId, worktree)).filter(({ at }) => at >= from && at < to));
    }
  }
  const masked = items.map((item) => ({ ...item, text: library.options.mask(item.text, false) }));
  return withEditsJoined(masked.sort((a, b) => a.at.localeCompare(b.at)));
}

async function happenings(archive: Archive, sessionId: string, worktree: string): Promise<LogItem[]> {
  const items = new Map<string, LogItem>();
  let request = '';
  for await (const page of eventPages(archive.store, sessionId)) {
    for (const event of page) {
      const { id, at } = event;
      if (event.kind === 'call' && event.action?.type === 'edit') {
        const text = event.action.paths.map((path) => shortPath(path, worktree)).join('\n');
        items.set(id, { type: 'edits', at, text, sessionId, id });
      } else if (event.kind === 'result' && event.outcome !== 'ok') items.delete(event.call);
      else if (event.kind === 'prompt' && !event.via) request = ` The last request was ${id}.`;
      else if (event.kind === 'compaction' && !event.agent)
        items.set(id, { type: 'compaction', at, text: `The context was compacted.${request}`, sessionId, id });
    }
  }
  return [...items.values()];
}

function withEditsJoined(items: LogItem[]): LogItem[] {
  const joined: LogItem[] = [];
  for (const item of items) {
    const last = joined.at(-1);
    if (last?.type !== 'edits' || item.type !== 'edits' || last.sessionId !== item.sessionId) joined.push(item);
    else Object.assign(last, { id: item.id, text: [...new Set(`${last.text}\n${item.text}`.split('\n'))].join('\n') });
  }
  return joined;
}
