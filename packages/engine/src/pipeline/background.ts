import { CarryonError, type Effect, type HostEventOf, printable } from '@carryon/core';
import { effectOf } from '@carryon/core/client';
import { injectionRoom } from '../config/schema.ts';
import type { Handler, StoredContext, StoredEvent, StoredPart } from '../features/feature.ts';
import type { BackgroundEvent, Host } from '../services/events.ts';
import type { Job } from '../services/jobs.ts';
import type { Services } from '../services/services.ts';
import { COMMANDS, FEATURES } from './features.ts';
import { runTool } from './tools.ts';

let storedParts: Promise<StoredPart[]> | undefined;

function loadStoredParts(): Promise<StoredPart[]> {
  storedParts ??= Promise.all(FEATURES.flatMap((feature) => feature.stored?.() ?? []));
  return storedParts;
}

export async function loadJobs(): Promise<Job[]> {
  return (await loadStoredParts()).flatMap(({ jobs = [] }) => jobs);
}

/**
 * Passes an event through the features' stored parts, and starts the jobs that it gives work. Calls for one host must
 * not overlap. `isEnding` says that this process ends with the event.
 */
export async function answerFromStore(
  shared: Services,
  host: Host,
  given: BackgroundEvent,
  { isEnding = false } = {},
): Promise<Effect[]> {
  const services = withinLimitOf(host, inWordsOf(host, shared));
  const { archive, places, jobs } = services;
  const sessionId = await archive.storedId(host.harness, given.session.id);
  const event = { ...given, session: { ...given.session, id: sessionId } };
  const { cwd } = event.session;
  if (event.type === 'run-tool')
    return [await jobs.during(() => runTool(services, event.name, event.input, { cwd, sessionId }))];

  // The first commit gives a project its lasting id, and a session may have made it.
  const place = await (event.type === 'start' ? places.refresh(cwd) : places.of(cwd));
  if (await archive.excludes(place)) {
    if (event.type === 'save') throw new Error('This project is excluded from the archive.');
    return event.type === 'command' && COMMANDS.get(event.name)?.ignoresExclusion ? runCommand(services, event) : [];
  }

  const effects = await jobs.during(async () => [
    ...(await passOn(event, { services, host, place })),
    ...(event.type === 'command' ? await runCommand(services, event) : []),
  ]);
  await jobs.after(event, place, { isEnding });
  return effects;
}

function withinLimitOf({ mostInjectedBytes }: Host, services: Services): Services {
  if (mostInjectedBytes === undefined) return services;
  const { config } = services;
  const fitted = (bytes: number) => Math.min(bytes, injectionRoom(mostInjectedBytes));
  const baton = { bytes: fitted(config.baton.bytes), briefBytes: fitted(config.baton.briefBytes) };
  return { ...services, config: { ...config, baton } };
}

function inWordsOf({ howToFetch: words, showsRoutine }: Host, shared: Services): Services {
  const services = showsRoutine ? { ...shared, showsRoutine } : shared;
  return words === undefined ? services : { ...services, howToFetch: (id) => words.replace(/\bID\b/, () => id) };
}

/** The first fault ends it, since the store would fail the other features too. What has a receipt is still delivered. */
async function passOn(event: StoredEvent, setting: Pick<StoredContext, 'services' | 'host' | 'place'>) {
  const effects: Effect[] = [];
  const context: StoredContext = { ...setting, effects, announce: (other) => passOn(other, setting) };
  try {
    for (const { on } of await loadStoredParts()) {
      const handler = on?.[event.type] as Handler<StoredEvent['type']> | undefined;
      effects.push(...((await handler?.(event, context)) ?? []));
    }
  } catch (error) {
    if (!effectOf(effects, 'inject')) throw error;
  }
  return effects;
}

/** A mistake in a command is the user's to see every time, unlike a fault of ours. */
async function runCommand(services: Services, event: HostEventOf<'command'>): Promise<Effect[]> {
  try {
    const effects = (await COMMANDS.get(event.name)?.stored?.(services, event)) ?? [];
    return effects.map((effect) => (effect.type === 'reply' ? { ...effect, text: printable(effect.text) } : effect));
  } catch (error) {
    if (!CarryonError.is(error) || !/^(?:id|shared|server|role|schema)-/.test(error.code)) throw error;
    return [{ type: 'notify', text: `${error.message} ${error.remedy}` }];
  }
}
