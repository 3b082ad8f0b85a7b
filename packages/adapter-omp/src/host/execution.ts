import type { RunningTool, Sdk, ToolEvent } from './api.ts';

type Input = ToolEvent['input'];

/** A call that one tool makes to another has the same id. */
export const keyOf = ({ toolCallId, toolName }: Omit<ToolEvent, 'input'>) => `${toolCallId} ${toolName}`;

/**
 * Changes a call's input at the last moment, where omp checks its permissions and runs it.
 *
 * An input that `tool_call` returns replaces the model's own, in the session file and in every later request. A tool
 * registered over a built-in one would lose that tool's permission rules. So this wraps the method through which omp
 * runs every tool, and leaves all other calls to it as they are.
 */
export class Execution {
  readonly #changes = new Map<string, (input: Input) => Promise<Input>>();
  readonly #running = new Set<string>();
  #isAttached = false;

  attach({ ExtensionToolWrapper }: Sdk): void {
    const prototype = ExtensionToolWrapper?.prototype;
    if (this.#isAttached || !prototype?.execute) return;
    const { execute } = prototype;
    const changes = this.#changes;
    const running = this.#running;
    prototype.execute = async function (this: RunningTool, id, input, ...rest) {
      const key = keyOf({ toolCallId: id, toolName: this.name });
      const change = changes.get(key);
      changes.delete(key);
      running.add(key);
      try {
        return await execute.call(this, id, change ? await change(input) : input, ...rest);
      } finally {
        running.delete(key);
      }
    };
    this.#isAttached = true;
  }

  get isAttached(): boolean {
    return this.#isAttached;
  }

  /** True of a call that one tool makes to another. omp announces it as it runs, and keeps no record of its input. */
  isRunning(call: ToolEvent): boolean {
    return this.#running.has(keyOf(call));
  }

  /** With no `change`, drops one that was left for an earlier call with the same id. */
  prepare(call: ToolEvent, change?: (input: Input) => Promise<Input>): void {
    if (change) this.#changes.set(keyOf(call), change);
    else this.#changes.delete(keyOf(call));
  }
}
