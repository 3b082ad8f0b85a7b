import { asInjection, describeError, type Effect, type HostEventOf, type Place } from '@carryon/core';
import { recordRecall } from '../../archive/quoting.ts';
import { hasKnowledge } from '../../library/folders.ts';
import { loadLibrary } from '../../library/load.ts';
import type { Services } from '../../services/services.ts';
import { Marks } from '../../system/marks.ts';
import { WORDING } from './wording.ts';

/** It fails open, as the baton beside it must still arrive. */
export async function knowledgeAtStart(
  services: Services,
  event: HostEventOf<'start'>,
  place: Place,
  room: number,
): Promise<Effect[]> {
  // These contexts hold the index already.
  if (event.source === 'resume' || event.source === 'fork') return [];
  if (!hasKnowledge(services.shields.home, place) && services.config.knowledge.issues === 'off') return [];
  try {
    return await (await import('./start.ts')).knowledgeIndex(services, event, place, room);
  } catch (error) {
    return [{ type: 'notify', text: `The knowledge base cannot be read. ${describeError(error)}` }];
  }
}

/** Asks the agent, once, whether a long session has taught it nothing. With autonote on, a model sees to that. */
export async function askToRecord(services: Services, { session: { id, attended } }: HostEventOf<'prompt'>) {
  const { archive, config, shields } = services;
  const { askAfterCalls: least, style } = config.knowledge;
  if (least === 0 || !attended || services.howToFetch || config.autonote.enabled) return [];
  // Not scoped by the session's id alone, as a compaction removes those marks.
  const marks = new Marks(shields.home);
  const scope = `knowledge ${id}`;
  const session = marks.has(scope, 'asked') ? undefined : await archive.store.session(id);
  if (!session || session.events < least) return [];
  const calls = await archive.store.events(id, { kind: 'call', limit: least });
  if (calls.length < least || !marks.setIfNew(scope, 'asked')) return [];

  const { changedSince, openLibrary } = await loadLibrary();
  if (changedSince(await openLibrary(services, session), new Date(session.startedAt))) return [];
  return tell(services, id, WORDING[style].ask);
}

/** `/carryon:record` is a skill, which cannot know the user's style. */
export async function styleForRecord(services: Services, { session }: HostEventOf<'command'>): Promise<Effect[]> {
  return services.config.knowledge.style === 'terse' ? tell(services, session.id, WORDING.terse.writing) : [];
}

async function tell(services: Services, to: string, words: string): Promise<Effect[]> {
  const text = asInjection(words);
  await recordRecall(services, { to, occasion: 'notice', ids: [] }, text);
  return [{ type: 'inject', text }];
}
