import type { Effect, HostSession, SessionEvent } from '@carryon/core';
import { isExcluded } from '../archive/exclusion.ts';
import { catchUp } from '../archive/ingest.ts';
import { recordRecall } from '../archive/quoting.ts';
import { countTokens } from '../features/autopilot/tokens.ts';
import { observe } from '../features/gauge/observe.ts';
import { queueAutonote } from '../features/knowledge/autonote/session.ts';
import { askToRecord } from '../features/knowledge/session.ts';
import type { Receipt, Touched } from '../features/recall/asides.ts';
import { runTool } from '../features/recall/tools.ts';
import { helpWithFailure, hintsFor, recallFor } from '../features/recall/unasked.ts';
import { batonToCarryOn } from '../features/relay/carry-on.ts';
import { runCommand } from '../features/relay/commands.ts';
import { writeBeforeCompaction } from '../features/relay/compaction.ts';
import { start } from '../features/relay/start.ts';
import { writeHandoff } from '../handoffs/handoffs.ts';
import { beginRun, type Host } from '../handoffs/runs.ts';
import type { Services } from '../services/services.ts';
import { isSameProcess } from '../system/processes.ts';

/** A session's events, and what the dispatcher itself asks of the store. */
export type BackgroundEvent =
  | SessionEvent
  | { type: 'save'; session: HostSession; reason: 'checkpoint' | 'request' }
  | Touched
  | { type: 'injected'; session: HostSession; text: string; receipt?: Receipt };

/**
 * Everything that an event leads to in the store. Calls for one host must not overlap. Masking the archive again goes
 * on after it has returned, until that is done or the store is closed.
 */
export function relay(services: Services, host: Host, event: BackgroundEvent): Promise<Effect[]> {
  return services.scrubber.during(() => answer(services, host, event));
}

async function answer(services: Services, host: Host, event: BackgroundEvent): Promise<Effect[]> {
  const { id: sessionId, cwd } = event.session;
  if (event.type === 'run-tool') return [await runTool(services, event.name, event.input, { cwd, sessionId })];
  if (await isExcluded(services, cwd)) {
    if (event.type === 'save') throw new Error('This project is excluded from the archive.');
    return [];
  }
  if (event.type === 'tool-result') return helpWithFailure(services, event);
  if (event.type === 'touched') return hintsFor(services, event);
  if (event.type === 'start') return start(services, host, event);
  const { store } = services.archive;
  const known = await store.run(sessionId);
  // The start goes unseen if the plugin is enabled in mid-session, or if the store was unavailable then.
  const run =
    known && isSameProcess(known.process, host.process) ? known : await beginRun(services, host, event.session);

  switch (event.type) {
    case 'prompt': {
      const baton = await batonToCarryOn(services, event);
      return [
        ...(baton.length > 0 ? baton : await recallFor(services, event)),
        ...(await askToRecord(services, event)),
      ];
    }
    case 'command':
      return runCommand(services, event);
    case 'save':
      if (!(await writeHandoff(services, sessionId, event.reason))) throw new Error('The session is empty.');
      break;
    case 'injected':
      await recordRecall(services, { to: sessionId, occasion: 'notice', ids: [], ...event.receipt }, event.text);
      break;
    case 'turn-end':
      await catchUp(services, run);
      await observe(services, sessionId, event.context);
      await countTokens(services, host.process, sessionId);
      services.scrubber.request(await services.places.of(cwd));
      break;
    case 'compacting':
      await writeBeforeCompaction(services, event);
      break;
    case 'end':
      // First, since a harness allows little time here and a run left open would be taken for a crash.
      await store.putRun({ ...run, end: { at: services.now().toISOString(), reason: event.reason } });
      await queueAutonote(services, run);
      await writeHandoff(services, sessionId, event.reason);
      // The transcript lagged when the last turn ended.
      await countTokens(services, host.process, sessionId);
      services.scrubber.request(await services.places.of(cwd));
      break;
  }
  return [];
}
