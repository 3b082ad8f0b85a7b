import type { HostSession } from '@carryon/core';
import type { StoredContext } from '../feature.ts';
import { AutopilotRuns } from './runs.ts';

/** Records what a session, with its subagents, has used since its harness's autopilot run began. */
export async function countTokens(
  { session }: { session: HostSession },
  { services, host }: StoredContext,
): Promise<void> {
  const { archive, shields } = services;
  const runs = new AutopilotRuns(shields.home);
  const run = runs.of(host.process);
  if (!run) return;
  const replies = await archive.store.events(session.id, { kind: 'reply', limit: 1e6 });
  const calls = await archive.store.events(session.id, { kind: 'call', limit: 1e6 });
  const usages = [...replies, ...calls].flatMap(
    (event) => (event.at >= run.id && 'usage' in event && event.usage) || [],
  );
  runs.setTokens(
    run,
    session.id,
    usages.reduce((sum, { contextTokens, outputTokens }) => sum + contextTokens + outputTokens, 0),
  );
}
