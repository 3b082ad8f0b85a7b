import type { Effect, HostEvent } from '@carryon/core';
import { effectOf } from '@carryon/core/client';
import type { Connection } from '../features/feature.ts';

/** Puts on record the prompts with which carryon starts a turn in the user's place. */
export class PromptReceipts {
  /** A relay's prompt is for the context that starts next, whose session may not have an id yet. */
  #forNextContext: string | undefined;

  constructor(private readonly connection: Connection) {}

  /** `effects` are the answer that the adapter gets to `event`. */
  note(event: HostEvent, effects: readonly Effect[]): void {
    if (!('session' in event)) return;
    const text = event.type === 'start' ? this.#forNextContext : effectOf(effects, 'continue')?.prompt;
    // If the user types first, the relay did not happen.
    if (event.type === 'start' || (event.type === 'prompt' && event.typed)) this.#forNextContext = undefined;
    this.#forNextContext = effectOf(effects, 'relay')?.prompt ?? this.#forNextContext;
    if (text === undefined) return;
    const receipt = { occasion: 'notice' as const, ids: [], isPrompt: true };
    // A broken store is reported at the end of the turn.
    this.connection.background({ type: 'injected', session: event.session, text, receipt }).catch(() => {});
  }
}
