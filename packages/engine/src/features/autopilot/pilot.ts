import { limitReached, type Report } from '@carryon/autopilot/internal';
import { describeError, type Effect, type HostEvent, type HostEventOf, type ProcessId } from '@carryon/core';
import type { Shields } from '../../secrets/shields.ts';
import { locate } from '../../system/locate.ts';
import { autopilotCommand, CUT_OFF } from './command.ts';
import { RunFolder } from './folder.ts';
import type { RunScope } from './lifecycle.ts';
import { type AutopilotRun, AutopilotRuns, elapsedMs } from './runs.ts';
import { halt, Turns } from './turns.ts';

/** Commands by which a person only looks at a run, or stops it in so many words. */
const ONLY_LOOKS = /^\/carryon:(?:autopilot|status|health|help)(?:\s|$)/;

function isTakeover(event: HostEvent): boolean {
  if (event.type === 'command') return !ONLY_LOOKS.test(`/carryon:${event.name}`);
  if (event.type === 'typing') return !ONLY_LOOKS.test(event.text);
  return event.type === 'prompt' && event.typed === true;
}

/** That a harness works unattended. With a `problem`, its `run` is as it was last read, if it ever was. */
export interface Duty {
  run?: AutopilotRun;
  problem?: unknown;
}

/** One turn can outlast the whole allowance. */
const isOutOfTime = (run: AutopilotRun) =>
  limitReached({ ...run.progress, elapsedMs: elapsedMs(run) }, run.limits) === 'time';

export const isOver = (run: AutopilotRun) => run.report !== undefined || isOutOfTime(run);

/** Autopilot in one harness process. The run is that process's, whichever session it is in. */
export class Pilot {
  readonly #runs: AutopilotRuns;
  readonly #turns: Turns;
  #last: Duty | undefined;

  constructor(
    private readonly shields: Shields,
    private readonly process: ProcessId,
    private readonly canContinue: boolean,
  ) {
    this.#runs = new AutopilotRuns(shields.home);
    this.#turns = new Turns(process);
  }

  /** Undefined while a person is there. It never throws: a record that is lost or unreadable does not end the duty. */
  duty(worktree: string): Duty | undefined {
    const isTakenUp = this.#runs.isTakenUp(this.process) ?? new RunFolder(worktree).isOpen();
    const known = this.#last?.run;
    if (!isTakenUp && !known) this.#last = undefined;
    else {
      try {
        const run = this.#runs.reread(this.process, isTakenUp ? undefined : known);
        this.#last = run && { run };
      } catch (problem) {
        this.#last = { run: known, problem };
      }
    }
    return this.#last;
  }

  get wasOnDuty(): boolean {
    return this.#last !== undefined;
  }

  /** What follows an event, which is masked. A fault ends the run, so that the agent stops. */
  async effects(event: HostEvent, duty: Duty | undefined): Promise<Effect[]> {
    if (!duty) return event.type === 'start' && event.source !== 'compaction' ? this.#mentionCutOff(event) : [];
    try {
      if (!duty.run || duty.problem) return [];
      return duty.run.report ? this.#windDown(event, duty.run) : await this.#during(event, duty.run);
    } finally {
      // Whatever could not be read or written, a person who is back has their session.
      if (isTakeover(event)) this.#release();
    }
  }

  /** Puts a refusal in the report. */
  async noteRefusal(run: AutopilotRun, refusal: Report['refused'][number]): Promise<void> {
    this.#runs.noteRefusal(run, (await this.shields.of(run)).mask('autopilot')(refusal));
  }

  async #during(event: HostEvent, run: AutopilotRun): Promise<Effect[]> {
    const scope = { runs: this.#runs, shield: await this.shields.of(run) };
    try {
      return await this.#follow(scope, run, event);
    } catch (error) {
      this.#turns.cancel();
      return halt(scope, run, 'fault', { detail: describeError(error), midTurn: event.type !== 'turn-end' });
    }
  }

  async #follow(scope: RunScope, run: AutopilotRun, event: HostEvent): Promise<Effect[]> {
    if (event.type === 'turn-end') return this.#turns.ended(scope, run, event);
    if (event.type === 'tool-call' && isOutOfTime(run)) return halt(scope, run, 'time', { midTurn: true });
    const isExit = event.type === 'end' && event.reason === 'exit';
    if (!isExit && !isTakeover(event)) return [];
    this.#turns.cancel();
    return halt(scope, run, isExit ? 'exit' : 'takeover');
  }

  /** The run was ended in mid-turn, with nobody there to watch the rest of that turn, or its subagents. */
  #windDown(event: HostEvent, run: AutopilotRun): Effect[] {
    this.#turns.cancel();
    const isStill = event.type === 'turn-end' && !event.background?.length;
    if (isStill || isTakeover(event)) this.#runs.save({ ...run, process: undefined });
    return [];
  }

  #release(): void {
    this.#last = undefined;
    this.#runs.release(this.process);
  }

  async command(event: HostEventOf<'command'>): Promise<Effect[]> {
    if (!this.canContinue)
      return [{ type: 'reply', text: 'This agent cannot start a turn by itself, which autopilot needs.' }];
    try {
      const shield = await this.shields.of(await locate(event.session.cwd));
      return await autopilotCommand({ runs: this.#runs, shield }, event, this.process);
    } catch (error) {
      // Unanswered, the command would reach the model, and set it to work with no guard.
      return [{ type: 'reply', text: `Autopilot was not started. ${describeError(error)}` }];
    }
  }

  async #mentionCutOff({ session }: HostEventOf<'start'>): Promise<Effect[]> {
    if (!this.#runs.hasActive()) return [];
    const run = this.#runs.latest((await locate(session.cwd)).worktree);
    return run?.process && !run.report && !this.#runs.isRunning(run) ? [{ type: 'notify', text: CUT_OFF }] : [];
  }
}
