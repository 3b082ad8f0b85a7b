import type { Fields } from './api.ts';

/** One tool call of this process. */
class Call {
  /** Its input as the model gave it. */
  input: Fields | undefined;
  /** The object that opencode runs it with, while that holds real values. */
  restored: Fields | undefined;
  wasRestored = false;
  /** The engine has heard of its result. */
  isOver = false;
  markSaved = () => {};
  /** Resolves once opencode has first saved the input. */
  readonly saved = new Promise<void>((resolve) => {
    this.markSaved = resolve;
  });

  /** opencode keeps its own reference to `args`, so they are changed in place. */
  restore(args: Fields, real: unknown): void {
    this.restored = Object.assign(args, real);
    this.wasRestored = true;
  }

  /** Puts the placeholders back, before opencode saves that object again. */
  conceal(): void {
    if (this.restored) Object.assign(this.restored, this.input);
    this.restored = undefined;
  }
}

/** A session's calls, by their ids. */
export class Calls {
  readonly #calls = new Map<string, Call>();

  /** Its hook and the event that says that it is running come in either order. */
  get(id: string): Call {
    const call = this.#calls.get(id) ?? new Call();
    this.#calls.set(id, call);
    return call;
  }

  find(id: string | undefined): Call | undefined {
    return this.#calls.get(id ?? '');
  }

  /** The input of a restored call is kept, as opencode may have saved the real values. */
  end(id: string): void {
    const call = this.get(id);
    call.conceal();
    call.isOver = true;
    if (!call.wasRestored) this.#calls.delete(id);
  }
}
