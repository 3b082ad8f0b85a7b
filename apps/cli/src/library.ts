import { CarryonError } from '@carryon/core';
import type { Services } from '@carryon/engine';
import type { Library } from '@carryon/memory/knowledge';
import { currentSession } from './harnesses.ts';
import { withServices } from './services.ts';

/** Runs a command on this folder's entries and plans. */
export function withLibrary<T>(run: (library: Library, services: Services) => T | Promise<T>): Promise<T> {
  return withServices(async (services) => {
    const place = await services.places.of(process.cwd());
    // The files are still the user's to read and write.
    if ((await currentSession()) && (await services.archive.excludes(place)))
      throw new CarryonError('excluded', 'The user has turned memory off for this project.', 'Go on without it.');
    const { openForWriting } = await import('@carryon/engine/internal/knowledge');
    return run(await openForWriting(services, place), services);
  });
}
