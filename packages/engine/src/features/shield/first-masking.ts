import type { Effect, HostEvent, SessionEvent } from '@carryon/core';
import { canCarry, effectOf } from '@carryon/core/client';
import { findPlaceholders } from '@carryon/shield';
import { ProxyMarks } from '../../secrets/proxy-marks.ts';
import { type Connection, canSpeak, type Exchange } from '../feature.ts';

const MOST_KINDS = 3;
const TOLD = 'secrets were masked';

/** Not the session's own scope, which a compaction empties. */
const scopeOf = ({ session }: SessionEvent) => `notices ${session.id}`;
const placeholdersIn = (value: unknown) => findPlaceholders(JSON.stringify(value) ?? '');

/** Tells the user, once in each session, that secrets are being masked. A typed prompt has a notice of its own. */
export class FirstMasking {
  /** The placeholders that were made since the last event that could tell of them. */
  readonly #untold = new Set<string>();

  constructor(private readonly connection: Connection) {}

  /** `event` is as it came, and `verdicts` are the shield's on it. */
  note(event: HostEvent, verdicts: Effect[]): void {
    const { hello, marks } = this.connection;
    // An adapter may have had the prompt masked on trial, and none of it goes to the model now.
    if (event.type === 'prompt' && effectOf(verdicts, 'deny')) this.#untold.clear();
    const rewrite = effectOf(verdicts, 'rewrite');
    if (!rewrite || !hello.showsRoutine || (event.type !== 'content' && event.type !== 'tool-result')) return;
    if (!canCarry(hello, event.type, 'rewrite') || ('session' in event && marks.has(scopeOf(event), TOLD))) return;
    const before = new Set(placeholdersIn(event.value));
    for (const placeholder of placeholdersIn(rewrite.value))
      if (!before.has(placeholder)) this.#untold.add(placeholder);
  }

  notice({ event, shield }: Exchange): Effect[] {
    const { hello, marks } = this.connection;
    if (!hello.showsRoutine || !('session' in event) || !this.#isSeen(event)) return [];
    const placeholders = [...this.#untold];
    this.#untold.clear();
    // The proxy also masks text that no hook sees.
    const byProxy = hello.proxy && event.type === 'turn-end' && new ProxyMarks(marks).hasRaw(event.session.id);
    if (placeholders.length === 0 && !byProxy) return [];
    if (!shield.setup.config.notices.enabled || !event.session.attended) return [];
    if (!marks.setIfNew(scopeOf(event), TOLD)) return [];
    const text = `${describe(placeholders)}. To list all that are masked: carryon shield list`;
    return [{ type: 'notify', text, routine: true }];
  }

  /** A harness may keep what a subagent's hooks say off the screen. */
  #isSeen(event: SessionEvent): boolean {
    if ('agent' in event && event.agent) return false;
    return (canSpeak(event) || event.type === 'turn-end') && canCarry(this.connection.hello, event.type, 'notify');
  }
}

function describe(placeholders: string[]): string {
  if (placeholders.length === 0) return 'Secrets were masked, so the model sees placeholders';
  const kinds = [...new Set(placeholders.map((placeholder) => placeholder.slice(2, placeholder.lastIndexOf('_'))))];
  const named = [...kinds.slice(0, MOST_KINDS), ...(kinds.length > MOST_KINDS ? ['…'] : [])].join(', ');
  return placeholders.length === 1
    ? `A secret was masked (${named}), so the model sees a placeholder`
    : `${placeholders.length} secrets were masked (${named}), so the model sees placeholders`;
}
