import type { Scope } from '@carryon/core';
import { findSession, type Services } from '@carryon/engine/internal';

/** The sessions that a command's flags mean: one, all, or by default this project's. */
export async function scopeOf(
  services: Services,
  { all, session }: { all?: boolean; session?: string },
): Promise<Scope> {
  if (session !== undefined) return { sessionId: (await findSession(services, session)).id };
  return all ? {} : { project: (await services.places.of(process.cwd())).project };
}
