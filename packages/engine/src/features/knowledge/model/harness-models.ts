import type { Model, Place } from '@carryon/core';
import { isInstalled } from '../../../services/harnesses.ts';
import type { Services } from '../../../services/services.ts';

/** Each harness's own CLI, by the harness's name. With no reason to prefer one, the first is asked. */
export type HarnessModels = ReadonlyMap<string, Model>;

/** First that of the session that this is run from, then those of the harnesses that carryon is installed in. */
export async function harnessModels({ harnesses, env }: Services, { worktree }: Place): Promise<HarnessModels> {
  const ranked: { name: string; model: Model; rank: number }[] = [];
  for (const harness of harnesses) {
    if (!harness.model) continue;
    const rank = harness.currentSession?.(env) ? 2 : Number(await isInstalled(harness, env, worktree));
    ranked.push({ name: harness.name, model: await harness.model(env), rank });
  }
  return new Map(ranked.sort((a, b) => b.rank - a.rank).map(({ name, model }) => [name, model]));
}
