/** All that the hooks' transport knows of harnesses and of the engine. */
import type { Connect } from '@carryon/adapter-kit';
import { CarryonError, type Harness } from '@carryon/core';
import { backgroundThread } from '@carryon/engine';
import { connector } from '../attach.ts';
import { harnessNamed } from '../harnesses.ts';

export async function harnessWithHooks(name: string): Promise<Harness> {
  const harness = await harnessNamed(name);
  if (harness.hooks) return harness;
  throw new CarryonError('usage', `"${name}" is not a harness with command hooks.`, 'Usage: carryon hook HARNESS');
}

/** For a process that ends with its one event. */
export function connectForOneHook(): Connect {
  return connector(async (host, event) => (await import('../background.ts')).background(host, event));
}

/** For a process that answers one hook after another. */
export function connectForManyHooks(): Connect {
  return connector(backgroundThread(new URL('./launch.cjs', import.meta.url)), { outlivesHooks: true });
}
