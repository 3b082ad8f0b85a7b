import { isConfidentValue, type Learned } from '../learn.ts';
import type { Secret } from '../render.ts';
import { createShield, type MaskedFile, type MaskedJson, type Shield, type ShieldSettings } from '../shield.ts';
import type { Keeper, KeptSecret } from './types.ts';

/** A shield that remembers: what it masks can be restored, and a distinctive value found once is masked everywhere. */
export class Masker {
  #shield: Shield | undefined;
  #kept: readonly KeptSecret[] = [];
  readonly #spread = new Set<string>();
  readonly #allowed: Set<string>;

  constructor(
    private readonly settings: ShieldSettings,
    private readonly keeper: Keeper,
  ) {
    this.#allowed = new Set(settings.allow);
  }

  /** Takes in what other processes have kept since the last time. */
  sync(): this {
    const kept = this.keeper.list();
    if (kept !== this.#kept) this.#learn(kept);
    this.#kept = kept;
    return this;
  }

  /** Every value that is masked wherever it appears. */
  knownValues(): string[] {
    return [...new Set([...(this.settings.knownValues ?? []), ...this.#spread])];
  }

  known(): Learned {
    return { knownValues: this.knownValues(), knownSettings: [...(this.settings.knownSettings ?? [])] };
  }

  mask<T>(value: T, source: string): MaskedJson<T> {
    return this.#keep(() => this.#current().maskJson(value), source);
  }

  maskFile(path: string, content: string): MaskedFile {
    return this.#keep(() => this.#current().maskFile(path, content), path);
  }

  /** Lets through, from now on, what would be masked in `value`, unless it is also a secret of the project's own. */
  allowWithin(value: unknown): void {
    for (const secret of this.#current().maskJson(value).secrets) {
      if (this.settings.knownValues?.some((known) => known.includes(secret.value) || secret.value.includes(known)))
        continue;
      this.#allowed.add(secret.value);
      this.#shield = undefined;
    }
  }

  #keep<Result extends MaskedJson<unknown> | MaskedFile>(mask: () => Result, source: string): Result {
    const secretsOf = (result: Result): readonly Secret[] => ('secrets' in result ? result.secrets : []);
    let result = mask();
    // The same text may also hold a value that has just been learned, where nothing gives it away.
    if (this.#learn(secretsOf(result))) result = mask();
    if (secretsOf(result).length > 0) this.keeper.add(secretsOf(result), source);
    return result;
  }

  #learn(secrets: readonly KeptSecret[]): boolean {
    const before = this.#spread.size;
    for (const { value } of secrets) if (!this.#spread.has(value) && isConfidentValue(value)) this.#spread.add(value);
    if (this.#spread.size > before) this.#shield = undefined;
    return this.#spread.size > before;
  }

  #current(): Shield {
    this.#shield ??= createShield({ ...this.settings, knownValues: this.knownValues(), allow: [...this.#allowed] });
    return this.#shield;
  }
}
