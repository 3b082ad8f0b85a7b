import { resolve } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import { findSession } from '../archive/sessions.ts';
import { runDueAutonotes } from '../features/knowledge/autonote/job.ts';
import { type AutonoteLine, AutonoteLog } from '../features/knowledge/autonote/log.ts';
import { runAutonote } from '../features/knowledge/autonote/run.ts';
import { type Distillation, planDistill } from '../features/knowledge/distill/distill.ts';
import { DISTILLED, type Subject } from '../features/knowledge/distill/subjects.ts';
import { chooseModel } from '../features/knowledge/model/ask.ts';
import { harnessModels } from '../features/knowledge/model/harness-models.ts';
import { Ledger, type LedgerCall, type Spending } from '../features/knowledge/model/ledger.ts';
import { checkOptions } from './checks.ts';
import type { Context } from './context.ts';
import { libraryOf } from './library.ts';

export interface DistillPlan {
  docs: Omit<Distillation, 'write'>[];
  /** `usd` is at the rate of this month's calls, if there were any. */
  estimate: Spending & { usd?: number };
}

export interface DistillRequest {
  /** By default all. */
  subjects?: Subject[];
  /** Of the knowledge base. By default it is personal. */
  scope?: 'personal' | 'team';
  /** A folder of the checkout, to write plain files there instead. */
  out?: string;
  /** No model is called, and nothing is written. */
  dryRun?: boolean;
  /** Told of the plan, before it is held against the daily cap. */
  onPlan?(plan: DistillPlan): void;
  /** Asked before anything is sent. */
  confirm?(): Promise<boolean>;
  onWriting?(subject: Subject): void;
}

/** Every call to a model is masked, held to the daily cap and put on record. */
export class ModelApi {
  /** @internal */
  constructor(private readonly context: Context) {}

  /**
   * Has a model write down what sessions learned: all that are waiting, or one `session` however short it was. With
   * `due`, it runs only if autonote is on, and tries no failure again.
   */
  async autonote({ session, due }: { session?: string; due?: boolean } = {}): Promise<AutonoteLine[]> {
    const services = await this.context.services();
    const here = await this.context.locate();
    if (due) return runDueAutonotes(services, here);
    const named = session === undefined ? undefined : { session: (await findSession(services, session)).id };
    return runAutonote(services, await harnessModels(services, here), named ?? 'waiting');
  }

  /** Whether autonote is on, how many sessions are waiting for it, and all that it has done. */
  async autonoteLog(): Promise<{ enabled: boolean; waiting: number; lines: AutonoteLine[] }> {
    const services = await this.context.services();
    const log = new AutonoteLog(services);
    return { enabled: services.config.autonote.enabled, waiting: log.waiting().length, lines: log.lines() };
  }

  /** Has a model write docs from the notes and the code. `written` are their paths. */
  async distill(request: DistillRequest = {}): Promise<DistillPlan & { written: string[]; problems: string[] }> {
    checkOptions(request, 'subjects scope out dryRun onPlan confirm onWriting');
    const { subjects = DISTILLED, scope = 'personal', out, dryRun, onPlan, confirm, onWriting } = request;
    const { library, services, place } = await libraryOf(this.context);
    const { docs, problems } = await planDistill(services, library, place, {
      subjects: [...new Set(subjects)],
      destination: out === undefined ? { scope } : { folder: resolve(this.context.cwd, out) },
    });
    const ledger = new Ledger(services);
    const tokens = docs.reduce((sum, doc) => sum + doc.inputTokens + doc.mostOutputTokens, 0);
    const estimate = { calls: docs.length, tokens, usd: ledger.likelyCost(tokens) };
    const written: string[] = [];
    const result = { docs, estimate, written, problems };
    if (dryRun || docs.length === 0) return result;
    onPlan?.(result);
    ledger.checkRoom(estimate);
    const model = chooseModel(services, await harnessModels(services, place));
    if (confirm && !(await confirm())) return { ...result, problems: [...problems, 'Nothing was sent.'] };

    const where = out === undefined ? (scope === 'team' ? ' --scope team' : '') : ` --out ${out}`;
    for (const [index, doc] of docs.entries()) {
      onWriting?.(doc.subject);
      try {
        await doc.write(model);
        written.push(doc.path);
      } catch (error) {
        if (!CarryonError.is(error)) throw error;
        // The other calls would fail alike, and each would count against the cap.
        const givesUp = error.code === 'model-failed' || error.code === 'model-capped';
        const left = (givesUp ? docs.slice(index) : [doc]).map(({ subject }) => subject).join(' ');
        const cause = library.options.mask(describeError(error), false);
        problems.push(`${cause} \`carryon distill ${left}${where}\` tries again.`);
        if (givesUp) break;
      }
    }
    return result;
  }

  /** The calls of a month (`2026-03`), by default this one, with what was spent today and the daily cap. */
  async ledger(month?: string): Promise<{ calls: LedgerCall[]; today: Spending; cap: Spending }> {
    const services = await this.context.services();
    const ledger = new Ledger(services);
    const { dailyCalls, dailyTokens } = services.config.model;
    return { calls: ledger.calls(month), today: ledger.spentToday(), cap: { calls: dailyCalls, tokens: dailyTokens } };
  }
}
