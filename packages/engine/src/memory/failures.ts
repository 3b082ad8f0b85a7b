import type { Effect, SessionEvent } from '@carryon/core';

/** A known fix takes a few milliseconds to find, unless the background is busy with something long. */
const PATIENCE_MS = 1000;

/** The only tool results that the archive may have something to say about. */
export function isFailedCommand(event: SessionEvent): boolean {
  return event.type === 'tool-result' && event.outcome === 'error' && event.action?.type === 'command';
}

/** The effects if they come in time, and otherwise none. A broken store is reported at the end of the turn. */
export function withoutDelay(effects: Promise<Effect[]>): Promise<Effect[]> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, []);
    effects.then(resolve, () => resolve([])).finally(() => clearTimeout(timer));
  });
}
