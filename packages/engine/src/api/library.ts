import { CarryonError, type Place } from '@carryon/core';
import type { Library } from '@carryon/memory/knowledge';
import { openForWriting } from '../library/library.ts';
import type { Services } from '../services/services.ts';
import type { Context } from './context.ts';

/** This project's entries and plans. In an excluded project the files are still the user's, but not the agent's. */
export async function libraryOf(context: Context): Promise<{ library: Library; services: Services; place: Place }> {
  const { services, place } = await context.open();
  if ((await context.currentSession()) && (await services.archive.excludes(place)))
    throw new CarryonError('excluded', 'The user has turned memory off for this project.', 'Go on without it.');
  return { library: await openForWriting(services, place), services, place };
}
