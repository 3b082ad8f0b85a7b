import { oweStart } from '@carryon/adapter-kit';
import type { HookNotes } from '@carryon/core';

/**
 * Has each context started once, with its first prompt. What `SessionStart` adds is lost after /clear and on resume, and
 * when headless makes a resume drop the first prompt. No hook at all follows a compression.
 */
export class Starts {
  constructor(
    private readonly notes: HookNotes,
    private readonly session: string,
    private readonly pid: number | undefined,
  ) {}

  /** A prompt that was waiting runs its hook beside `SessionStart`, and /resume has none, so prompts call this too. */
  ofSession(source: 'new' | 'clear' | 'resume'): void {
    if (this.#isNew('process', String(this.pid))) oweStart(this.notes, this.session, source);
  }

  /** Whether this hook is the first to have found that compression in the log. */
  afterCompression(id: string | undefined): boolean {
    if (!id || !this.#isNew('compression', id)) return false;
    oweStart(this.notes, this.session, 'compaction');
    return true;
  }

  forget(): void {
    for (const name of ['process', 'compression']) this.notes.take(`${name} ${this.session}`);
  }

  /** False if it cannot be noted, as it would then be new to every hook. */
  #isNew(name: string, value: string): boolean {
    const note = `${name} ${this.session}`;
    if (this.notes.get(note) === value) return false;
    this.notes.set(note, value);
    return this.notes.get(note) === value;
  }
}
