import { type Effect, EngineClient, type HostEvent } from '@carryon/core/client';
import type { Api, Child } from './api.ts';
import type { Env } from './events.ts';
import { transport } from './transport.ts';

let environment: Env | undefined;
let client: EngineClient<Child> | undefined;
let toldOfFailure = false;

/** Which hook runs first varies, so each one starts what it needs. */
export async function hookEnvironment($: Api): Promise<Env> {
  if (environment) return environment;
  const env = await $.process.hookEnv();
  // Stands the fallback hooks down. Its value is this client's process id, which a client started inside it lacks.
  await $.env.set('CARRYON_MOD', env.CLAUDE_PID);
  environment = env;
  return env;
}

/** Sends an event to the engine and shows its notices. It fails open: without an engine there are no effects. */
export async function dispatch($: Api, event: HostEvent): Promise<Effect[]> {
  const pid = Number((await hookEnvironment($)).CLAUDE_PID) || undefined;
  client ??= new EngineClient({ harness: 'claude', mode: 'mod', pid, effects: ['inject', 'notify'] });
  try {
    const effects = await client.dispatch(transport($), event);
    for (const effect of effects) if (effect.type === 'notify') $.ui.log(effect.text);
    return effects;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    if (!toldOfFailure)
      $.ui.log(
        `No engine, so work is not being saved. To get it: npm install -g carryon && carryon install (${cause})`,
      );
    toldOfFailure = true;
    return [];
  }
}
