import { limitReached } from '@carryon/autopilot/internal';
import { describeError, type Effect, type HostEvent, type HostEventOf, type ProcessId } from '@carryon/core';
import type { Shields } from '../shield/shields.ts';
import { locate } from '../system/locate.ts';
import { autopilotCommand, CUT_OFF } from './command.ts';
import { isRunning, type Site } from './lifecycle.ts';
import { type AutopilotRun, AutopilotRuns } from './runs.ts';
import { halt, Turns } from './turns.ts';
import { NOBODY_TO_ASK, RUN_IS_OVER } from './wording.ts';

/** Commands by which a person only looks at a run, or stops it in so many words. */
const ONLY_LOOKS = /^\/carryon:(?:autopilot|status|health|help)(?:\s|$)/;

function isTakeover(event: HostEvent): boolean {
  if (event.type === 'command') return !ONLY_LOOKS.test(`/carryon:${event.name}`);
  if (event.type === 'typing') return !ONLY_LOOKS.test(event.text);
  return event.type === 'prompt' && event.typed === true;
}

/** Autopilot in one harness process. The run is that process's, whichever session it is in. */
export class Pilot {
  readonly #runs: AutopilotRuns;
  readonly #turns: Turns;

  constructor(
    private readonly shields: Shields,
    private readonly process: ProcessId,
    private readonly canContinue: boolean,
  ) {
    this.#runs = new AutopilotRuns(shields.home);
    this.#turns = new Turns(process);
  }

  /** The run whose agent is at work in this process, if any. */
  run(): AutopilotRun | undefined {
    return this.#runs.of(this.process);
  }

  /** `event` is masked. A fault ends the run, so that the agent stops. */
  async effects(event: HostEvent, run: AutopilotRun | undefined): Promise<Effect[]> {
    if (event.type === 'command' && event.name === 'autopilot') return this.#command(event);
    if (!run) return event.type === 'start' && event.source !== 'compaction' ? this.#mentionCutOff(event) : [];
    if (run.report) return this.#windDown(event, run);
    const site = { runs: this.#runs, shield: await this.shields.of(run) };
    try {
      return await this.#during(site, run, event);
    } catch (error) {
      this.#turns.cancel();
      return halt(site, run, 'fault', { detail: describeError(error), midTurn: event.type !== 'turn-end' });
    }
  }

  /** Refuses a call on the run's behalf, and puts that in the report. */
  async refuse(run: AutopilotRun, text: string, reason: string): Promise<void> {
    this.#runs.noteRefusal(run, (await this.shields.of(run)).mask('autopilot')({ text, reason }));
  }

  async #during(site: Site, run: AutopilotRun, event: HostEvent): Promise<Effect[]> {
    if (event.type === 'turn-end') return this.#turns.ended(site, run, event);
    if (event.type === 'question') {
      await this.refuse(run, event.text, 'It needed a person.');
      return [{ type: 'deny', reason: NOBODY_TO_ASK }];
    }
    // One turn can outlast the whole allowance.
    if (event.type === 'tool-call' && limitReached(this.#runs.current(run).progress, run.limits) === 'time')
      return [{ type: 'deny', reason: RUN_IS_OVER }, ...(await halt(site, run, 'time', { midTurn: true }))];
    const isExit = event.type === 'end' && event.reason === 'exit';
    if (!isExit && !isTakeover(event)) return [];
    this.#turns.cancel();
    return halt(site, run, isExit ? 'exit' : 'takeover');
  }

  /** The run was ended in mid-turn, with nobody there to watch the rest of that turn. */
  #windDown(event: HostEvent, run: AutopilotRun): Effect[] {
    this.#turns.cancel();
    if (event.type === 'tool-call' || event.type === 'question') return [{ type: 'deny', reason: RUN_IS_OVER }];
    if (event.type === 'turn-end' || isTakeover(event)) this.#runs.save({ ...run, process: undefined });
    return [];
  }

  async #command(event: HostEventOf<'command'>): Promise<Effect[]> {
    if (!this.canContinue)
      return [{ type: 'reply', text: 'This harness cannot start a turn by itself, which autopilot needs.' }];
    const shield = await this.shields.of(await locate(event.session.cwd));
    return autopilotCommand({ runs: this.#runs, shield }, event, this.process);
  }

  async #mentionCutOff({ session }: HostEventOf<'start'>): Promise<Effect[]> {
    if (!this.#runs.hasActive()) return [];
    const run = this.#runs.latest((await locate(session.cwd)).worktree);
    return run?.process && !run.report && !isRunning(run) ? [{ type: 'notify', text: CUT_OFF }] : [];
  }
}
