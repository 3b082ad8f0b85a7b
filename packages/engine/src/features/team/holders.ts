import { describeError } from '@carryon/core';
import { holdersOf } from '@carryon/memory/internal/team';
import { PATIENCE_MS, within } from '../../servers/link.ts';
import type { Services } from '../../services/services.ts';

/** How many of the user's events and handoffs hold a text, here or on a server. `gaps` say what could not be counted. */
export async function countHolders({ archive, team }: Services, text: string) {
  const holders = await holdersOf(archive.store, text);
  const gaps: string[] = [];
  for (const link of team.links()) {
    try {
      const { store } = await within(PATIENCE_MS, link.server());
      for (const holder of await holdersOf(store, text)) holders.add(holder);
    } catch (error) {
      gaps.push(`The count lacks what only the team's server has. ${describeError(error)}`);
    }
  }
  return { count: holders.size, gaps };
}
