import { type Effect, EngineClient, type HostEvent, type HostSession } from '@carryon/core/client';
import { effectOf } from '../effects.ts';
import type { Api, Child } from './api.ts';
import type { Env } from './events.ts';
import { Standby } from './standby.ts';
import { transport } from './transport.ts';

/** After this many failures in a row, the engine is tried only when a turn or a session starts or ends. */
const FAILURES_BORNE = 3;
const FREQUENT = new Set(['content', 'tool-call', 'tool-result']);
const EFFECTS = ['inject', 'notify', 'rewrite', 'deny', 'ask', 'standby', 'reply', 'relay', 'gauge', 'tools', 'answer'];

export const standby = new Standby();

/** What the mod knows between hooks. */
export const current: {
  session?: HostSession;
  env?: Env;
  gauge?: Extract<Effect, { type: 'gauge' }>;
  /** What the command that is on its way to the model has already led to. */
  commandEffects?: Effect[];
  /** To start the next context with, once this turn is over. */
  relayPrompt?: string;
} = {};

let client: EngineClient<Child> | undefined;
let failures = 0;
let toldOfFailure = false;

/** Which hook runs first varies, so each one starts what it needs. */
export async function hookEnvironment($: Api): Promise<Env> {
  if (current.env) return current.env;
  const env = await $.process.hookEnv();
  // Stands the fallback hooks down. Its value is this client's process id, which a client started inside it lacks.
  await $.env.set('CARRYON_MOD', env.CLAUDE_PID);
  current.env = env;
  return env;
}

/** The effects of an event, with its notices already shown. If the engine is down, only the shield's. */
export async function dispatch($: Api, event: HostEvent): Promise<Effect[]> {
  const env = await hookEnvironment($);
  if (env.CARRYON_DISABLE === '1') return [];
  const isWorthTrying = failures < FAILURES_BORNE || !FREQUENT.has(event.type);
  const effects = (isWorthTrying ? await askEngine($, event, env) : undefined) ?? standby.screen(event);
  for (const effect of effects) if (effect.type === 'notify') $.ui.log(effect.text);
  const gauge = effectOf(effects, 'gauge');
  if (gauge && JSON.stringify(gauge) !== JSON.stringify(current.gauge)) {
    current.gauge = gauge;
    $.ui.invalidate('ui.render');
  }
  return effects;
}

async function askEngine($: Api, event: HostEvent, env: Env): Promise<Effect[] | undefined> {
  try {
    const cwd = env.CLAUDE_PROJECT_DIR ?? (await $.session.cwd());
    client ??= new EngineClient({
      harness: 'claude',
      mode: 'mod',
      pid: Number(env.CLAUDE_PID) || undefined,
      cwd,
      effects: EFFECTS,
    });
    const secrets = standby.unshared();
    const effects = secrets.length > 0 ? await client.dispatch(transport($), { type: 'masked', secrets }) : [];
    effects.push(...(await client.dispatch(transport($), event)));
    for (const effect of effects) if (effect.type === 'standby') standby.update(effect);
    failures = 0;
    return effects;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    if (await isCancelled($)) return undefined;
    failures++;
    const notice =
      'No engine: secrets are still masked, but work is not being saved. To get it: npm install -g carryon && carryon install';
    if (!toldOfFailure) $.ui.log(`${notice} (${cause})`);
    toldOfFailure = true;
    return undefined;
  }
}

/** Esc cuts the running hook off from all of `$`, which is no fault of the engine's. */
async function isCancelled($: Api): Promise<boolean> {
  try {
    await $.clock.sleep(1, { signal: new AbortController().signal });
    return false;
  } catch {
    return true;
  }
}
