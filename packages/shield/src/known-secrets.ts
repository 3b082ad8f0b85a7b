import { type KnownSetting, nameOf } from './detect/known-settings.ts';
import { KnownValues } from './detect/known-values.ts';
import type { Learned } from './learn.ts';

type Lesson = { readonly [Key in keyof Learned]?: Readonly<Learned[Key]> };

/** All that a shield has learned. It only grows, and a new value costs the same however many it holds. */
export class KnownSecrets {
  readonly #values = new Set<string>();
  readonly #settings = new Map<string, KnownSetting>();
  #index: KnownValues | undefined;
  #unindexed: string[] = [];

  constructor(given: Lesson) {
    this.add(given);
  }

  /** Says whether any of it was new. */
  add({ knownValues = [], knownSettings = [] }: Lesson): boolean {
    const before = this.#values.size + this.#settings.size;
    for (const value of knownValues) {
      if (!this.#values.has(value)) this.#unindexed.push(value);
      this.#values.add(value);
    }
    for (const setting of knownSettings) this.#settings.set(`${nameOf(setting)}=${setting.value}`, setting);
    return this.#values.size + this.#settings.size > before;
  }

  has(value: string): boolean {
    return this.#values.has(value);
  }

  values(): string[] {
    return [...this.#values];
  }

  settings(): KnownSetting[] {
    return [...this.#settings.values()];
  }

  index(): KnownValues | undefined {
    this.#index = this.#index?.with(this.#unindexed) ?? KnownValues.of(this.#unindexed);
    this.#unindexed = [];
    return this.#index;
  }
}
