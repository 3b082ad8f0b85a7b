import { masked } from '@carryon/adapter-kit/host';
import type { Sdk } from './api.ts';
import type { Shared } from './conversation.ts';

const guarded = new WeakSet<object>();

/**
 * omp asks a model for the session's title through no hook, and from text that `input` may never have seen: a prompt
 * given as an argument, or the conversation when a todo list is made. So this wraps the method that asks. It fails
 * closed, with no title.
 */
export function maskTitles({ AgentSession }: Sdk, shared: Shared): void {
  const prototype = AgentSession?.prototype;
  if (!prototype?.generateTitle || guarded.has(prototype)) return;
  guarded.add(prototype);
  const { generateTitle } = prototype;
  prototype.generateTitle = async function (text, ...rest) {
    const safe = await shared.main?.closed<string | undefined>(
      (decide) => masked(decide, text, 'prompt'),
      () => undefined,
    );
    return safe === undefined ? null : generateTitle.call(this, safe, ...rest);
  };
}
