import { bunRuntime } from '@carryon/adapter-kit/host';
import type { Hooks, PluginInput } from './api.ts';
import { createHooks } from './plugin.ts';

declare const Bun: { fileURLToPath(url: URL): string };

/** opencode gives all the plugins of one instance the same client. */
const TAKEN = Symbol.for('carryon.opencode');

/** opencode calls everything that this module exports. */
export default async function carryon(input: PluginInput): Promise<Partial<Hooks>> {
  // It may be installed both for the user and for the project.
  if (process.env.CARRYON_DISABLE === '1' || TAKEN in input.client) return {};
  Reflect.set(input.client, TAKEN, true);
  const args = process.argv.slice(2);
  return createHooks(input, {
    ...bunRuntime(import.meta.url),
    isHeadless: args.includes('run') && !args.some((arg) => arg === '-i' || arg === '--interactive'),
    skills: Bun.fileURLToPath(new URL('skills', import.meta.url)),
  });
}
