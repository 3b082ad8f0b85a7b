import type { Baton, Effect, HostEventOf, HostSession, Run, SessionEvent } from '@carryon/core';
import { countTokens } from '../autopilot/tokens.ts';
import { MOST_INJECTED } from '../config/schema.ts';
import { observe } from '../gauge/observe.ts';
import { catchUp } from '../ingest.ts';
import { autonoteNotices, queueAutonote } from '../knowledge/autonote/session.ts';
import { askToRecord, knowledgeAtStart } from '../knowledge/session.ts';
import { isExcluded } from '../memory/exclusion.ts';
import { recordRecall } from '../memory/history.ts';
import { runTool } from '../memory/tools.ts';
import { knownFix, recallFor } from '../memory/unasked.ts';
import type { Services } from '../services.ts';
import { scrubSoon } from '../shield/scrub.ts';
import { isSameProcess } from '../system/processes.ts';
import { runCommand } from './commands.ts';
import { writeHandoff } from './handoffs.ts';
import { endCleared, recoverCrashed } from './offers.ts';
import { batonAtStart } from './start.ts';

/** The harness process that an event comes from. */
export type Host = Pick<Run, 'harness' | 'mode' | 'process' | 'terminal'>;

/** A session's events, and what the dispatcher itself asks of the store. */
export type BackgroundEvent =
  | SessionEvent
  | { type: 'save'; session: HostSession; reason: 'checkpoint' | 'request' }
  | { type: 'injected'; session: HostSession; text: string };

/** Left for the note on placeholders, which the dispatcher may add to a start. */
const NOTE_BYTES = 400;

/** Everything that an event leads to in the store. Calls for one host must not overlap. */
export async function relay(services: Services, host: Host, event: BackgroundEvent): Promise<Effect[]> {
  const { id: sessionId, cwd } = event.session;
  if (event.type === 'run-tool') return [await runTool(services, event.name, event.input, { cwd, sessionId })];
  if (await isExcluded(services, cwd)) {
    if (event.type === 'save') throw new Error('This project is excluded from the archive.');
    return [];
  }
  if (event.type === 'tool-result') return knownFix(services, event);
  if (event.type === 'start') return [...(await start(services, host, event)), ...unreadable(services, host, event)];
  const { store } = services.archive;
  const known = await store.run(event.session.id);
  // The start goes unseen if the plugin is enabled in mid-session, or if the store was unavailable then.
  const run =
    known && isSameProcess(known.process, host.process) ? known : await beginRun(services, host, event.session);

  switch (event.type) {
    case 'prompt':
      return [...(await recallFor(services, event)), ...(await askToRecord(services, event))];
    case 'command':
      return runCommand(services, event);
    case 'save':
      if (!(await writeHandoff(services, sessionId, event.reason))) throw new Error('The session is empty.');
      break;
    case 'injected':
      await recordRecall(services, { to: sessionId, occasion: 'notice', ids: [] }, event.text);
      break;
    case 'turn-end':
      await catchUp(services, run);
      await observe(services, sessionId, event.context);
      await countTokens(services, host.process, sessionId);
      await scrubSoon(services, await services.places.of(event.session.cwd));
      break;
    case 'compacting':
      await writeHandoff(services, run.sessionId, 'compaction');
      break;
    case 'end':
      // First, since a harness allows little time here and a run left open would be taken for a crash.
      await store.putRun({ ...run, end: { at: services.now().toISOString(), reason: event.reason } });
      await queueAutonote(services, run);
      await writeHandoff(services, run.sessionId, event.reason);
      // The transcript lagged when the last turn ended.
      await countTokens(services, host.process, sessionId);
      break;
  }
  return [];
}

async function beginRun({ archive, places, now }: Services, host: Host, session: HostSession): Promise<Run> {
  const { id: sessionId, transcript, attended, cwd } = session;
  const { worktree } = await places.of(cwd);
  const run = { ...host, sessionId, transcript, attended, worktree, startedAt: now().toISOString() };
  await archive.store.putRun(run);
  return run;
}

async function start(services: Services, host: Host, event: HostEventOf<'start'>): Promise<Effect[]> {
  const { session, source } = event;
  const place = await services.places.refresh(session.cwd);
  await recoverCrashed(services, place.worktree);
  if (source === 'clear') await endCleared(services, host, session.id, place.worktree);
  const before = await services.archive.store.run(session.id);
  const goesOn = source === 'compaction' && before && isSameProcess(before.process, host.process);
  const run = goesOn ? before : await beginRun(services, host, session);
  const baton = await batonAtStart(services, { source, run, place, before });
  await scrubSoon(services, place);
  const index = await knowledgeAtStart(services, event, place, MOST_INJECTED - NOTE_BYTES - (baton?.bytes ?? 0));
  const delivery: Effect[] = baton ? [{ type: 'inject', text: baton.text }, ...announcement(baton)] : [];
  return [...delivery, ...index, ...(await autonoteNotices(services))];
}

/** The user cannot see what is injected, and should know when a new session starts with another's whole work. */
function announcement({ occasion }: Baton): Effect[] {
  if (occasion === 'crash')
    return [{ type: 'notify', text: 'The last session here was cut off. Its work has been handed to this one.' }];
  return occasion === 'handoff' ? [{ type: 'notify', text: "The last session's handoff has been delivered." }] : [];
}

/** An adapter that names no transcript wants none read. */
function unreadable({ readers }: Services, { harness }: Host, { session, source }: HostEventOf<'start'>): Effect[] {
  if (!session.transcript || source !== 'new' || readers.some((reader) => reader.harness === harness)) return [];
  const text = `Work is not being saved: no reader for "${harness}" is loaded. Add one to the \`readers\` setting; \`carryon status\` checks it.`;
  return [{ type: 'notify', text }];
}
