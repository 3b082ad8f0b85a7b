import type { HostSession, StoredEvent } from '@carryon/core';
import { eventPages } from '@carryon/memory/internal';
import type { StoredContext } from '../feature.ts';
import { AutopilotRuns } from './runs.ts';

/** What this process has counted so far, by run and session, so that a turn's end reads only that turn. */
const counts = new Map<string, { tokens: number; last?: Pick<StoredEvent, 'id' | 'position'> }>();

/** Records what a session, with its subagents, has used since its harness's autopilot run began. */
export async function countTokens(
  { session }: { session: HostSession },
  { services, host }: StoredContext,
): Promise<void> {
  const { archive, shields } = services;
  const runs = new AutopilotRuns(shields.home);
  const run = runs.of(host.process);
  if (!run) return;
  const key = `${run.id} ${session.id}`;
  const saved = counts.get(key);
  // Events move when a transcript is read again by a better reader.
  const [present] = saved?.last
    ? await archive.store.events(session.id, { after: saved.last.position - 1, limit: 1 })
    : [];
  let { tokens, last } = saved && present?.id === saved.last?.id ? saved : { tokens: 0, last: undefined };
  for await (const page of eventPages(archive.store, session.id, last?.position)) {
    for (const event of page) {
      if (event.at >= run.id && 'usage' in event && event.usage)
        tokens += event.usage.contextTokens + event.usage.outputTokens;
      last = { id: event.id, position: event.position };
    }
  }
  counts.set(key, { tokens, last });
  runs.setTokens(run, session.id, tokens);
}
