import { byteLength, type Effect, type HostEventOf, type Run, type Worktree } from '@carryon/core';
import { injectionRoom } from '../../config/schema.ts';
import { batonText, canReceive, type Delivery, leaveReceipt, specialOccasion } from '../../handoffs/deliver.ts';
import { writeHandoff } from '../../handoffs/handoffs.ts';
import { awaitsReplay } from '../../handoffs/resume.ts';
import type { Host } from '../../services/events.ts';
import type { Services } from '../../services/services.ts';
import { isSameProcess } from '../../system/processes.ts';
import type { StoredContext } from '../feature.ts';
import { carriedOver } from './notice.ts';
import { offersFor } from './offers.ts';
import { beginRun, endReplaced, recoverCrashed } from './runs.ts';

type StartSource = HostEventOf<'start'>['source'];

const WHICH_WAS_CLEARED =
  'Nothing was carried over: another session may be open here, so it is not known which one was cleared. `carryon sessions` lists them, and /carryon:replay ID brings one in.';

/** What a session is given as it starts: a baton, what other features add, and anything that the user should know. */
export async function start(event: HostEventOf<'start'>, context: StoredContext): Promise<Effect[]> {
  const { services, host, place } = context;
  const { session, source } = event;
  await recoverCrashed(context, place.worktree);
  const knowsPredecessor = await endReplaced(context, event);
  const before = await services.archive.store.run(session.id);
  const goesOn = source === 'compaction' && before && isSameProcess(before.process, host.process);
  const run = goesOn ? before : await beginRun(services, host, session);
  const notices = await unreadable(services, host, event);
  const othersBeside = (bytes: number) =>
    context.announce({ type: 'new-context', start: event, room: injectionRoom(host.mostInjectedBytes) - bytes });
  if (!knowsPredecessor) return [...(await othersBeside(0)), { type: 'notify', text: WHICH_WAS_CLEARED }];

  for await (const { handoff, ...delivery } of deliveriesAtStart(services, { source, run, place, before })) {
    const text = await batonText(services, handoff, place, delivery.occasion);
    if (!text) continue;
    const others = await othersBeside(byteLength(text));
    if (!canReceive(host)) return [...others, ...notices];
    const news = await carriedOver(services, { from: handoff.sessionId, to: session, occasion: delivery.occasion });
    // Last of all: if anything slow or fallible followed, a baton that never left would count as delivered.
    const baton = await leaveReceipt(services, handoff.sessionId, text, delivery);
    if (baton) return [{ type: 'inject', text }, ...news, ...others, ...notices];
  }
  return [...(await othersBeside(0)), ...notices];
}

/** An adapter that names no transcript wants none read. */
async function unreadable(
  { loadReaders }: Services,
  { harness }: Host,
  { session, source }: HostEventOf<'start'>,
): Promise<Effect[]> {
  if (!session.transcript || source !== 'new') return [];
  if ((await loadReaders()).some((reader) => reader.harness === harness)) return [];
  const text = `Work is not being saved: no reader for "${harness}" is loaded. Add one to the \`readers\` setting; \`carryon status\` checks it.`;
  return [{ type: 'notify', text }];
}

/** What a starting session may be given, the best first. `before` is the run that this one resumes. */
async function* deliveriesAtStart(
  services: Services,
  { source, run, place, before }: { source: StartSource; run: Run; place: Worktree; before?: Run },
): AsyncGenerator<Delivery> {
  const to = run.sessionId;
  const { automatic } = services.config.handoff;
  if (source === 'compaction' || (source === 'resume' && (await missedCompaction(services, run, before)))) {
    // A relay that keeps the session's id is told as a compaction, and leaves the new context nothing but the baton.
    const isWanted = automatic || (await services.archive.store.handoff(to))?.reason === 'request';
    const handoff = isWanted && (await writeHandoff(services, to, 'compaction'));
    if (handoff) yield { handoff, to, place, occasion: 'compaction' };
    return;
  }
  // A fork holds all that its parent did, and its parent may still be running.
  if (source === 'fork') return;
  if (source === 'new' && (await awaitsReplay(services, run))) return;

  for await (const { handoff, receipts } of offersFor(services, run, place)) {
    if (source === 'resume' && !(await isNewsTo(services, to, handoff.state.updatedAt, before))) continue;
    const usual = source === 'new' ? 'start' : source;
    const occasion = source === 'resume' ? usual : (specialOccasion(handoff) ?? usual);
    if (!automatic && occasion !== 'handoff') continue;
    yield { handoff, to, place, occasion, receipts };
  }
}

/** Whether the session was compacted and never got its baton: carryon was not installed then, or was not running. */
async function missedCompaction(services: Services, { sessionId, process }: Run, before?: Run): Promise<boolean> {
  const { store } = services.archive;
  // This very process has compacted it before saying that it is resumed, and will say that next.
  if (before && isSameProcess(before.process, process) && (await store.handoff(sessionId))?.reason === 'compaction')
    return false;
  const compactions = (await writeHandoff(services, sessionId, 'checkpoint'))?.state.compactions ?? 0;
  if (compactions === 0) return false;
  const last = (await store.events(sessionId, { kind: 'compaction', limit: compactions })).at(-1);
  const [receipt] = await store.receipts({ from: sessionId, to: sessionId, limit: 1 });
  // The harness stamps a compaction at about the time that it asks for the baton, before or after.
  return !receipt || Date.parse(receipt.deliveredAt) < Date.parse(last?.at ?? '') - 60_000;
}

/** A resumed session holds its own history. It lacks only what others did here while it was away. */
async function isNewsTo({ archive }: Services, sessionId: string, workedAt = '', before?: Run): Promise<boolean> {
  const leftAt = before?.end?.at ?? (await archive.store.handoff(sessionId))?.state.updatedAt;
  return leftAt !== undefined && workedAt > leftAt;
}
