import type { Effect, HostEvent } from '@carryon/core/client';
import { isScreened, type Keeper, memoryKeeper, Screen, type ScreenPolicy } from '@carryon/shield/screen';

/**
 * The shield for when the engine is down. It has the rules, key and values that the engine last sent. With none it
 * has the built-in rules, makes placeholders that cannot be restored, and withholds secret files.
 */
export class Standby {
  #policy: ScreenPolicy = {};
  #keeper: Keeper = memoryKeeper();
  #screen: Screen | undefined;
  /** How many of the keeper's secrets the engine has. */
  #shared = 0;

  update({ policy, secrets }: Extract<Effect, { type: 'standby' }>): void {
    const own = this.unshared();
    this.#policy = policy as ScreenPolicy;
    this.#keeper = memoryKeeper(secrets);
    this.#keeper.add(own, '');
    this.#shared = secrets.length;
    this.#screen = undefined;
  }

  /** What was masked here, and would not resolve in the engine until it is told. */
  unshared() {
    return this.#keeper.list().slice(this.#shared);
  }

  screen(event: HostEvent): Effect[] {
    this.#screen ??= new Screen(this.#policy, this.#keeper);
    return isScreened(event) ? this.#screen.judge(event) : [];
  }
}
