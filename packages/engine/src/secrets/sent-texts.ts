/**
 * Each text of a conversation is masked once, and sent the same ever after although the shield goes on learning, so that
 * the provider's prompt cache holds.
 */
export class SentTexts {
  readonly #masked = new Map<string, { value: unknown }>();
  /** What has been masked and not sent yet. */
  readonly #unsent = new Set<{ value: unknown }>();

  /** What `mask` gave the first time that it was called with this `key`. */
  async get<Masked extends { value: unknown }>(key: string, mask: () => Masked | Promise<Masked>): Promise<Masked> {
    const known = this.#masked.get(key);
    if (known) return known as Masked;
    const fresh = await mask();
    const masked = this.#masked.get(key) ?? fresh;
    this.#masked.set(key, masked);
    this.#unsent.add(masked);
    return masked as Masked;
  }

  /** Call it before a request is sent: a later text may have given away a value that an earlier one holds too. */
  async settle(maskAgain: (value: unknown) => unknown): Promise<void> {
    for (const masked of this.#unsent) {
      masked.value = await maskAgain(masked.value);
      this.#unsent.delete(masked);
    }
  }
}
