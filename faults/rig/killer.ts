import { watch } from 'node:fs';
import type { Running, World } from './world.ts';

/**
 * Kills a command at a random moment of its work. Most of a short command's life goes on loading code, so that work is
 * taken to start with its first change to one of `folders`, and to last as long as it did when last left to finish.
 */
export class Killer {
  #spanMs: number | undefined;

  constructor(
    private readonly world: World,
    private readonly folders = [world.carryonHome],
  ) {}

  /** Calls `start` until the process that it starts has died by the signal, and not finished first. */
  async kill(prepare: () => void, start: () => Running): Promise<void> {
    for (;;) {
      prepare();
      let [first, last] = [0, 0];
      let timer: NodeJS.Timeout | undefined;
      const watchers = this.folders.map((folder) =>
        watch(folder, () => {
          last = performance.now();
          first ||= last;
          if (this.#spanMs === undefined) return;
          timer ??= setTimeout(() => child.kill('SIGKILL'), this.world.dice.fraction() * this.#spanMs);
        }),
      );
      const { child, ended } = start();
      const { signal, stderr } = await ended;
      clearTimeout(timer);
      for (const watcher of watchers) watcher.close();
      if (signal === 'SIGKILL') return;
      if (first === 0) throw new Error(`The command changed nothing: ${stderr}`);
      this.#spanMs = last - first;
    }
  }
}
