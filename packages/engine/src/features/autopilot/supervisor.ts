import { describeError, type Effect, type HostEvent, type HostEventOf } from '@carryon/core';
import type { ProjectShield } from '../../secrets/project-shield.ts';
import type { Connection } from '../feature.ts';
import { Writers } from './guard-agents.ts';
import { refusalOfCommand } from './guard-commands.ts';
import { type Duty, isOver, Pilot } from './pilot.ts';
import { NOBODY_TO_ASK, RUN_IS_OVER, UNCHECKED_CALL } from './wording.ts';

export interface Supervision {
  effects: Effect[];
  /** An autopilot run goes on after this event. */
  isUnattended: boolean;
  /** What failed. No refusal is lost to it. */
  problems: unknown[];
}

/**
 * Autopilot and the guards, for one harness process: what the agent may do, and whether it goes on. A refusal is
 * decided before anything is written, and stands whatever becomes of the writing.
 */
export class Supervisor {
  readonly #pilot: Pilot;

  constructor(readonly connection: Connection) {
    const { shields, host, hello } = connection;
    this.#pilot = new Pilot(shields, host.process, hello.effects.includes('continue'));
  }

  /** Answers `/carryon:autopilot`. */
  command(event: HostEventOf<'command'>): Promise<Effect[]> {
    return this.#pilot.command(event);
  }

  /** `screened` is what the shield made of the event. */
  async judge(event: HostEvent, shield: ProjectShield, screened: Effect[]): Promise<Supervision> {
    if (event.type === 'content' || event.type === 'mention') return { effects: [], isUnattended: false, problems: [] };
    const problems: unknown[] = [];
    const failed = (error: unknown) =>
      void problems.push(new Error(`Autopilot is not working. ${describeError(error)}`));

    const duty = this.#pilot.duty(shield.place.worktree);
    if (duty?.problem) failed(duty.problem);
    const refusal = await this.#refusalOf(event, shield, screened, duty);
    const effects: Effect[] = refusal ? [{ type: 'deny', reason: refusal.answer }] : [];

    if (refusal?.listed && duty?.run) await this.#pilot.noteRefusal(duty.run, refusal.listed).catch(failed);
    effects.push(...((await this.#pilot.effects(event, duty).catch(failed)) ?? []));
    this.#withWriters(shield, (writers) => writers.follow(event));
    const after = duty && this.#pilot.duty(shield.place.worktree);
    return { effects, isUnattended: Boolean(duty && after && !after.run?.report), problems };
  }

  /** Whether the agent works with nobody watching, as of the last event that was judged. */
  get isGuarding(): boolean {
    return this.#pilot.wasOnDuty;
  }

  /** The answer to a call that could not be judged at all. There is none with a person there, who can judge it. */
  refusalOfUnchecked(event: HostEvent): Effect | undefined {
    if (event.type !== 'tool-call' || !this.#pilot.duty(this.connection.hello.cwd)) return undefined;
    return { type: 'deny', reason: UNCHECKED_CALL };
  }

  /** `answer` is for the agent, and `listed` for the run's report. */
  async #refusalOf(event: HostEvent, shield: ProjectShield, screened: Effect[], duty: Duty | undefined) {
    if (event.type !== 'tool-call' && event.type !== 'question') return undefined;
    if (duty?.run && isOver(duty.run)) return { answer: RUN_IS_OVER };
    if (event.type === 'question')
      return duty?.run && { answer: NOBODY_TO_ASK, listed: { text: event.text, reason: 'It needed a person.' } };
    if (screened.some(({ type }) => type === 'deny')) return undefined;

    const text = event.action?.type === 'command' ? event.action.command : event.tool;
    if (duty?.run && screened.some((effect) => effect.type === 'ask' && !effect.granted))
      return { answer: NOBODY_TO_ASK, listed: { text, reason: 'It needed consent to use a secret.' } };
    const reason = await this.#refusalOfGuards(event, shield, duty);
    return reason ? { answer: `carryon: ${shield.mask('guard')(reason)}`, listed: { text, reason } } : undefined;
  }

  async #refusalOfGuards(event: HostEventOf<'tool-call'>, shield: ProjectShield, duty: Duty | undefined) {
    const { guard } = shield.setup.config;
    // What the user had ruled out when they left holds, even if the settings can no longer be read.
    const deny = [...guard.deny, ...(duty?.run?.deny ?? [])];
    const refusal = await refusalOfCommand(event, { ...guard, deny }, duty !== undefined);
    return refusal ?? this.#withWriters(shield, (writers) => writers.admit(event, guard.readOnlyAgents));
  }

  /** The isolation guard fails open. */
  #withWriters<T>({ setup, place }: ProjectShield, use: (writers: Writers) => T): T | undefined {
    const { shields, host } = this.connection;
    try {
      return setup.config.guard.agents ? use(new Writers(shields.home, place.worktree, host.process)) : undefined;
    } catch {
      return undefined;
    }
  }
}
