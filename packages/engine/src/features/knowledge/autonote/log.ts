import { join } from 'node:path';
import { dayOf, Journal } from '@carryon/memory/internal/knowledge';
import * as z from 'zod';
import type { Services } from '../../../services/services.ts';

const Line = z.object({
  at: z.string(),
  session: z.string(),
  outcome: z.enum(['off', 'on', 'queued', 'capped', 'failed', 'skipped', 'none', 'written', 'merged']),
  /** Masked. */
  detail: z.string().optional(),
  entry: z.string().optional(),
  /** How many of the session's events a model has dealt with. */
  through: z.number().optional(),
});
export type AutonoteLine = z.infer<typeof Line>;

/** What autonote has done, and so also its queue: a session's last line says whether it is still waiting. */
export class AutonoteLog {
  readonly #journal: Journal<AutonoteLine>;

  constructor(private readonly services: Pick<Services, 'shields' | 'now'>) {
    this.#journal = new Journal(join(services.shields.home.dataDir, 'autonote.jsonl'), Line);
  }

  add(fields: Omit<AutonoteLine, 'at'>): AutonoteLine {
    const line = { at: this.services.now().toISOString(), ...fields };
    this.#journal.add(line);
    return line;
  }

  /** The oldest first. */
  lines(): AutonoteLine[] {
    return this.#journal.lines();
  }

  isOff(id: string): boolean {
    const choices = this.lines().filter(({ session, outcome }) => session === id && ['on', 'off'].includes(outcome));
    return choices.at(-1)?.outcome === 'off';
  }

  through(id: string): number {
    return this.lines().findLast(({ session, through }) => session === id && through !== undefined)?.through ?? 0;
  }

  /** The last line of each session that has not been dealt with, the latest first. */
  waiting(): AutonoteLine[] {
    const last = new Map(this.lines().map((line) => [line.session, line]));
    return [...last.values()].filter(({ outcome }) => ['queued', 'capped', 'failed'].includes(outcome)).reverse();
  }

  /** Those to take up unasked. A failure waits for the user, so that a lasting fault spends nothing. */
  due(): AutonoteLine[] {
    const today = dayOf(this.services.now());
    return this.waiting().filter(
      ({ outcome, at }) => outcome === 'queued' || (outcome === 'capped' && dayOf(new Date(at)) < today),
    );
  }
}
