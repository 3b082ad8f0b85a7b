import { join } from 'node:path';
import { CarryonError, describeError, oneLine, type Session } from '@carryon/core';
import { exclusively } from '@carryon/memory/internal/knowledge';
import { catchUp } from '../../../archive/ingest.ts';
import type { Services } from '../../../services/services.ts';
import { chooseModel } from '../model/ask.ts';
import type { HarnessModels } from '../model/harness-models.ts';
import { type AutonoteLine, AutonoteLog } from './log.ts';
import { writeAutonote } from './write.ts';

/** Which sessions: those that are due, all that are waiting, or one by its id, which then passes the gate. */
export type Selection = 'due' | 'waiting' | { session: string };

/** The errors that are no failure. */
const OUTCOMES: Record<string, AutonoteLine['outcome']> = { 'model-capped': 'capped', 'model-lacking': 'skipped' };

/** Deals with sessions one at a time, and in one process at a time. It logs each outcome, and returns those lines. */
export function runAutonote(services: Services, models: HarnessModels, selection: Selection): Promise<AutonoteLine[]> {
  const log = new AutonoteLog(services);
  const done: AutonoteLine[] = [];
  // Read again each time: a process that gives up waiting for the lock leaves its session to this one.
  const next = () =>
    (typeof selection === 'string' ? log[selection]() : [selection]).find(({ session }) =>
      done.every((line) => line.session !== session),
    );
  return exclusively(join(services.shields.home.dataDir, 'locks', 'autonote'), async () => {
    for (let line = next(); line; line = next()) {
      const since = typeof selection === 'string' ? log.through(line.session) : undefined;
      done.push(log.add({ session: line.session, ...(await attempt(services, models, line.session, since)) }));
    }
    return done;
  });
}

async function attempt(
  services: Services,
  models: HarnessModels,
  id: string,
  since: number | undefined,
): Promise<Omit<AutonoteLine, 'at' | 'session'>> {
  const { archive } = services;
  const run = await archive.store.run(id);
  if (run) await catchUp(services, run);
  const session = await archive.store.session(id);
  if (!session || (await archive.excludes(session)))
    return { outcome: 'skipped', detail: 'It is empty, forgotten or excluded.' };
  if (since !== undefined && !(await passesGate(services, session, since)))
    return { outcome: 'skipped', detail: 'Too little happened in it.' };
  try {
    const model = chooseModel(services, models, session.harness);
    return { ...(await writeAutonote(services, model, session)), through: session.events };
  } catch (error) {
    const outcome = (CarryonError.is(error) && OUTCOMES[error.code]) || 'failed';
    const detail = oneLine(await archive.masked(describeError(error), session), 500);
    return { outcome, detail };
  }
}

/** It costs nothing, and counts only what has happened since a model last saw the session. */
async function passesGate({ archive, config }: Services, { id }: Session, after: number): Promise<boolean> {
  const has = async (kind: 'call' | 'prompt', limit: number) =>
    (await archive.store.events(id, { kind, after, limit })).length >= limit;
  return (await has('call', config.autonote.minCalls)) || has('prompt', config.autonote.minPrompts);
}
