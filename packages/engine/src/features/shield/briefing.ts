import type { Effect } from '@carryon/core';
import { findPlaceholders } from '@carryon/shield';
import { PLACEHOLDER_NOTE } from '@carryon/shield/screen';
import type { ProjectShield } from '../../secrets/project-shield.ts';
import { type Connection, canSpeak, type Exchange, withReceipts } from '../feature.ts';

/** What the agent and the adapter are told about the shield, and what they have been told already. */
export class Briefing {
  #standby: { shield: ProjectShield; secrets: unknown; unattended: boolean } | undefined;
  #owesNote = false;

  constructor(readonly connection: Connection) {}

  /** Explains placeholders once in each context, at the first chance after the agent has met one. */
  placeholderNote({ event, effects }: Exchange): Effect[] {
    const shown = effects.filter(({ type }) => type === 'inject' || (type === 'rewrite' && event.type !== 'tool-call'));
    this.#owesNote ||= shown.length > 0 && findPlaceholders(JSON.stringify(shown)).length > 0;
    // The proxy masks text that no hook sees, and adds none.
    this.#owesNote ||= event.type === 'start' && this.connection.hello.proxy !== undefined;
    if (!('session' in event) || !this.#owesNote || !canSpeak(event)) return [];
    this.#owesNote = false;
    const audience = ('agent' in event && event.agent) || 'main';
    if (!this.connection.marks.setIfNew(event.session.id, `placeholders ${audience}`)) return [];
    return withReceipts(this.connection, event, [{ type: 'inject', text: PLACEHOLDER_NOTE }]);
  }

  /** What the adapter masks with if the engine goes down. It is sent again whenever it has changed. */
  standby({ shield, isGuarded: unattended }: Exchange): Effect[] {
    if (!this.connection.hello.effects.includes('standby')) return [];
    const secrets = shield.keeper.list();
    const last = this.#standby;
    if (last?.shield === shield && last.secrets === secrets && last.unattended === unattended) return [];
    this.#standby = { shield, secrets, unattended };
    return [{ type: 'standby', policy: shield.policy, secrets: [...secrets], ...(unattended && { unattended }) }];
  }
}
