import type { ProcessId } from '@carryon/core';
import type { Services } from '../../services/services.ts';
import { AutopilotRuns } from './runs.ts';

/** Records what a session, with its subagents, has used since its harness's autopilot run began. */
export async function countTokens(
  { archive, shields }: Services,
  process: ProcessId,
  sessionId: string,
): Promise<void> {
  const runs = new AutopilotRuns(shields.home);
  const run = runs.of(process);
  if (!run) return;
  const replies = await archive.store.events(sessionId, { kind: 'reply', limit: 1e6 });
  const calls = await archive.store.events(sessionId, { kind: 'call', limit: 1e6 });
  const usages = [...replies, ...calls].flatMap(
    (event) => (event.at >= run.id && 'usage' in event && event.usage) || [],
  );
  runs.setTokens(
    run,
    sessionId,
    usages.reduce((sum, { contextTokens, outputTokens }) => sum + contextTokens + outputTokens, 0),
  );
}
