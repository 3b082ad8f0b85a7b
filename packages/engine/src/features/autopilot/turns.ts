import { setTimeout as sleep } from 'node:timers/promises';
import { afterTurn, limitReached, STOP_REASONS, type StopReason, type Turn } from '@carryon/autopilot/internal';
import { clip, type Effect, type HostEventOf, type ProcessId, printable } from '@carryon/core';
import { readGit } from '../../system/git.ts';
import { RunFolder } from './folder.ts';
import { endRun, type RunScope } from './lifecycle.ts';
import { fingerprint } from './repository.ts';
import type { AutopilotRun } from './runs.ts';
import { failureOf } from './verify.ts';
import { notDone, turnPrompt } from './wording.ts';

/** A verify command may take far longer than a harness waits for an answer, so the harness comes back for it. */
const VERIFY_POLL_MS = 1000;
const VERIFY_OUTPUT_BYTES = 4000;

export async function halt(
  scope: RunScope,
  run: AutopilotRun,
  reason: StopReason,
  options?: Parameters<typeof endRun>[3],
): Promise<Effect[]> {
  const { file } = await endRun(scope, run, reason, options);
  const again = reason === 'done' ? '' : ' To go on, type /carryon:autopilot resume.';
  return [{ type: 'notify', text: `Autopilot has ended. ${STOP_REASONS[reason]}. The report is in ${file}.${again}` }];
}

/** What follows each of a run's turns, in one harness. */
export class Turns {
  /** Resolves to what the agent must be told, or to nothing if the work passes. */
  #verifying: { news: Promise<string>; cancel: AbortController } | undefined;

  constructor(private readonly process: ProcessId) {}

  async ended(scope: RunScope, run: AutopilotRun, event: HostEventOf<'turn-end'>): Promise<Effect[]> {
    if (event.outcome !== 'waited') this.cancel();
    if (event.outcome === 'interrupted') return halt(scope, run, 'takeover');
    if (event.outcome === 'refused') return halt(scope, run, 'blocked', { detail: 'The model refused to answer.' });
    if (event.outcome === 'failed') return this.#step(scope, { failed: true }, event.error);
    // The harness starts a turn by itself when they end. Until then there is nothing to judge.
    if (event.background?.length) return [];

    const folder = new RunFolder(run.worktree);
    if (event.outcome === 'waited' && !this.#verifying && run.progress.failures > 0) {
      const reason = limitReached(scope.runs.current(run).progress, run.limits);
      return reason ? halt(scope, run, reason) : [{ type: 'continue', prompt: turnPrompt(run) }];
    }
    const news = folder.has('DONE.md') ? await this.#verify(scope, run) : '';
    if (news === undefined) return [{ type: 'wait', ms: VERIFY_POLL_MS }];
    if (news) folder.setAside(['DONE.md']);
    const verdict = folder.has('DONE.md') ? 'done' : folder.has('HALTED.md') ? 'blocked' : undefined;
    const now = await fingerprint(run.worktree);
    return this.#step(scope, { changed: now !== run.fingerprint, verdict }, news, now);
  }

  cancel(): void {
    this.#verifying?.cancel.abort();
    this.#verifying = undefined;
  }

  /** Undefined while the command is still running. */
  async #verify({ shield }: RunScope, { worktree }: AutopilotRun): Promise<string | undefined> {
    if (!this.#verifying) {
      const { verify, verifyMinutes } = shield.setup.config.autopilot;
      const command = (await readGit(worktree, 'config', 'carryon.verify')) ?? verify;
      if (!command) return '';
      const cancel = new AbortController();
      const news = failureOf(command, worktree, verifyMinutes, cancel.signal)
        .catch((error) => String(error))
        .then((output) => {
          const mask = shield.mask('verify');
          return output ? notDone(mask(command), clip(mask(printable(output)), VERIFY_OUTPUT_BYTES, '\n[…]\n')) : '';
        });
      this.#verifying = { news, cancel };
    }
    const news = await Promise.race([this.#verifying.news, sleep(VERIFY_POLL_MS, undefined)]);
    if (news !== undefined) this.#verifying = undefined;
    return news;
  }

  async #step(scope: RunScope, turn: Turn, news = '', fingerprint?: string): Promise<Effect[]> {
    // It may have been stopped while git or the verify command ran.
    const stored = scope.runs.of(this.process);
    if (!stored || stored.report) return [];
    const before = scope.runs.current(stored);
    const { progress, step } = afterTurn(before.progress, turn, before.limits);
    const run = scope.runs.save({ ...before, progress, fingerprint: fingerprint ?? before.fingerprint });
    if (step.type === 'halt') return halt(scope, run, step.reason, { detail: news });
    if (step.type === 'continue') return [{ type: 'continue', prompt: turnPrompt(run, news) }];
    const text = `Autopilot tries again in ${step.ms / 1000} s (${progress.failures} of ${run.limits.retries}).`;
    return [step, { type: 'notify', text }];
  }
}
