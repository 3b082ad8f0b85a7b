import type { Fields, Part } from './api.ts';

/** A tool call that the engine has not yet heard the result of. */
class Call {
  /** Its input as the model gave it. */
  input: Fields | undefined;
  /** The id of the part in which opencode saves it. */
  partId: string | undefined;
  wasRestored = false;
  /** The object that opencode runs it with, while that holds real values. */
  #restored: Fields | undefined;
  #markSaved = () => {};
  /** Resolves once opencode has first saved the input. */
  readonly saved = new Promise<void>((resolve) => {
    this.#markSaved = resolve;
  });

  savedIn(partId: string): void {
    this.partId = partId;
    this.#markSaved();
  }

  /** opencode keeps its own reference to `args`, so they are changed in place. */
  restore(args: Fields, real: unknown): void {
    this.#restored = Object.assign(args, real);
    this.wasRestored = true;
  }

  /** Puts the placeholders back, before opencode saves that object again. */
  conceal(): void {
    if (this.#restored) Object.assign(this.#restored, this.input);
    this.#restored = undefined;
  }
}

/** A session's calls. Some providers give a call the id of an earlier one, so one that has ended goes by its part's id. */
export class Calls {
  readonly #open = new Map<string, Call>();
  /** Of restored calls, for which opencode may have saved the real values. */
  readonly #inputs = new Map<string, Fields>();

  /** Its hook, and the event that says that it is running, come in either order. */
  get(callId: string): Call {
    const call = this.#open.get(callId) ?? new Call();
    this.#open.set(callId, call);
    return call;
  }

  /** The open call that a part records. */
  in({ id, callID = '' }: Pick<Part, 'id' | 'callID'>): Call | undefined {
    const call = this.#open.get(callID);
    return (call?.partId ?? id) === id ? call : undefined;
  }

  /** A part's input as the model gave it, if that may differ from what is saved. */
  inputOf(part: Part): Fields | undefined {
    return this.#inputs.get(part.id) ?? this.in(part)?.input;
  }

  conceal(callId: string): void {
    this.#open.get(callId)?.conceal();
  }

  end(callId: string): void {
    const { wasRestored, partId, input } = this.get(callId);
    if (wasRestored && partId && input) this.#inputs.set(partId, input);
    this.conceal(callId);
    this.#open.delete(callId);
  }
}
