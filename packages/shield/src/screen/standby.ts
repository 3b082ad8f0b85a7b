import { memoryKeeper } from './memory-keeper.ts';
import { isScreened, Screen } from './screen.ts';
import type { Keeper, KeptSecret, ScreenEvent, ScreenPolicy, Verdict } from './types.ts';

/**
 * The shield for when the engine is down. It has the rules, key and values that the engine last sent. With none it
 * has the built-in rules, makes placeholders that cannot be restored, and withholds secret files.
 */
export class Standby {
  #policy: ScreenPolicy = {};
  #keeper: Keeper = memoryKeeper();
  #screen: Screen | undefined;
  /** The keeper's secrets that the engine has. */
  #shared: readonly KeptSecret[] = [];

  update({ policy, secrets }: { policy: unknown; secrets: readonly KeptSecret[] }): void {
    const own = this.unshared();
    this.#policy = policy as ScreenPolicy;
    this.#keeper = memoryKeeper(secrets);
    this.#keeper.add(own, '');
    this.#shared = secrets;
    this.#screen = undefined;
  }

  /** What was masked here, and would not resolve in the engine until it is told. */
  unshared(): KeptSecret[] {
    const kept = this.#keeper.list();
    if (kept === this.#shared) return [];
    const shared = new Set(this.#shared);
    return kept.filter((secret) => !shared.has(secret));
  }

  screen(event: ScreenEvent | { type: string }): Verdict[] {
    this.#screen ??= new Screen(this.#policy, this.#keeper);
    return isScreened(event) ? this.#screen.judge(event) : [];
  }
}
