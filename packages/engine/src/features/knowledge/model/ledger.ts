import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { CarryonError } from '@carryon/core';
import { dayOf, exclusively, Journal } from '@carryon/memory/internal/knowledge';
import * as z from 'zod';
import type { Services } from '../../../services/services.ts';

/** A call is written down before it is made, and again after. Until it is answered, its tokens are estimates. */
const Call = z.object({
  id: z.string(),
  at: z.string(),
  purpose: z.string(),
  state: z.enum(['sent', 'answered', 'failed']),
  model: z.string().optional(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().optional(),
});
export type LedgerCall = z.infer<typeof Call>;

export interface Spending {
  calls: number;
  tokens: number;
}

const tokensOf = ({ inputTokens, outputTokens }: LedgerCall) => inputTokens + outputTokens;

/** Every model call that carryon has made, in a file for each month, and the daily cap on them. It holds no text. */
export class Ledger {
  readonly #folder: string;

  constructor(private readonly services: Pick<Services, 'shields' | 'config' | 'now'>) {
    this.#folder = join(services.shields.home.dataDir, 'ledger');
  }

  /** The oldest first. `month` is written 2026-03, and is by default the present one. */
  calls(month = this.#today().slice(0, 7)): LedgerCall[] {
    const lines = this.#journal(month).lines();
    return [...new Map(lines.map((call) => [call.id, call])).values()];
  }

  spentToday(): Spending {
    const calls = this.calls().filter(({ at }) => dayOf(new Date(at)) === this.#today());
    return { calls: calls.length, tokens: calls.reduce((sum, call) => sum + tokensOf(call), 0) };
  }

  /** What so many tokens may cost in dollars, if this month's calls have said what theirs did. */
  likelyCost(tokens: number): number | undefined {
    const priced = this.calls().filter(({ costUsd }) => costUsd);
    const sum = (figure: (call: LedgerCall) => number) => priced.reduce((all, call) => all + figure(call), 0);
    return priced.length > 0 ? (tokens * sum(({ costUsd = 0 }) => costUsd)) / sum(tokensOf) : undefined;
  }

  /** Throws `model-capped` unless all of `wanted` fits in what is left of today. */
  checkRoom(wanted: Spending): void {
    const { dailyCalls, dailyTokens } = this.services.config.model;
    const { calls, tokens } = this.spentToday();
    if (calls + wanted.calls <= dailyCalls && tokens + wanted.tokens <= dailyTokens) return;
    throw new CarryonError(
      'model-capped',
      `Today's cap leaves no room: ${calls} of ${dailyCalls} calls and ${tokens} of ${dailyTokens} tokens are spent.`,
      'Wait until tomorrow, or raise model.dailyCalls or model.dailyTokens.',
    );
  }

  /** Takes room for one call, so that processes at once cannot pass the cap, and gives the way to say how it went. */
  reserve(estimate: Pick<LedgerCall, 'purpose' | 'model' | 'inputTokens' | 'outputTokens'>) {
    return exclusively(join(this.#folder, 'calls'), () => {
      const call: LedgerCall = { id: randomUUID(), at: this.services.now().toISOString(), state: 'sent', ...estimate };
      this.checkRoom({ calls: 1, tokens: tokensOf(call) });
      const journal = this.#journal(this.#today().slice(0, 7));
      journal.add(call);
      return (outcome: Partial<LedgerCall>) => journal.add({ ...call, ...outcome });
    });
  }

  #journal(month: string): Journal<LedgerCall> {
    return new Journal(join(this.#folder, `${month}.jsonl`), Call);
  }

  #today(): string {
    return dayOf(this.services.now());
  }
}
