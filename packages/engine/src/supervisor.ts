import type { Effect, HostEvent, HostEventOf, ProcessId } from '@carryon/core';
import { Pilot } from './autopilot/pilot.ts';
import { NOBODY_TO_ASK } from './autopilot/wording.ts';
import { Writers } from './guards/agents.ts';
import { refusalOfCommand } from './guards/commands.ts';
import type { ProjectShield } from './shield/project-shield.ts';
import type { Shields } from './shield/shields.ts';

/** Autopilot and the guards, for one harness process: what the agent may do, and whether it goes on. */
export class Supervisor {
  readonly #pilot: Pilot;

  constructor(
    private readonly shields: Shields,
    private readonly process: ProcessId,
    capabilities: readonly string[],
  ) {
    this.#pilot = new Pilot(shields, process, capabilities.includes('continue'));
  }

  /** `screened` is what the shield made of the event. `isUnattended` says that an autopilot run goes on after it. */
  async judge(
    event: HostEvent,
    shield: ProjectShield,
    screened: Effect[],
  ): Promise<{ effects: Effect[]; isUnattended: boolean }> {
    if (event.type === 'content' || event.type === 'mention') return { effects: [], isUnattended: false };
    const run = this.#pilot.run();
    const effects = await this.#pilot.effects(event, run);
    const isRefused = [...screened, ...effects].some(({ type }) => type === 'deny');
    if (event.type === 'tool-call' && !isRefused) {
      const needsConsent = run && screened.some((effect) => effect.type === 'ask' && !effect.granted);
      const reason = needsConsent
        ? 'It needed consent to use a secret.'
        : await this.#refusalOf(event, shield, run !== undefined);
      if (reason && run)
        await this.#pilot.refuse(run, event.action?.type === 'command' ? event.action.command : event.tool, reason);
      if (reason)
        effects.push({
          type: 'deny',
          reason: needsConsent ? NOBODY_TO_ASK : `carryon: ${shield.mask('guard')(reason)}`,
        });
    }
    this.#withWriters(shield, (writers) => writers.follow(event));
    const after = run && this.#pilot.run();
    return { effects, isUnattended: after !== undefined && !after.report };
  }

  async #refusalOf(event: HostEventOf<'tool-call'>, shield: ProjectShield, isUnattended: boolean) {
    const { guard } = shield.setup.config;
    const refusal = await refusalOfCommand(event, guard, isUnattended);
    return refusal ?? this.#withWriters(shield, (writers) => writers.admit(event, guard.readOnlyAgents));
  }

  /** The isolation guard fails open. */
  #withWriters<T>({ setup, place }: ProjectShield, use: (writers: Writers) => T): T | undefined {
    try {
      return setup.config.guard.agents ? use(new Writers(this.shields.home, place.worktree, this.process)) : undefined;
    } catch {
      return undefined;
    }
  }
}
