import { type Effect, EngineLink, effectOf, type HostEvent, type HostSession, textsOf } from '@carryon/core/client';
import { Standby } from '@carryon/shield/screen';
import { MOD } from '../declarations.ts';
import type { Api, Child } from './api.ts';
import type { Env } from './events.ts';
import { transport } from './transport.ts';

export const standby = new Standby();

/** What the mod knows between hooks. */
export const current: {
  session?: HostSession;
  env?: Env;
  gauge?: Extract<Effect, { type: 'gauge' }>;
  /** What the command that is on its way to the model has already led to. */
  commandEffects?: Effect[];
  /** What was decided as the last turn stopped, until the next one begins. */
  afterTurn?: Effect[];
} = {};

let link: EngineLink<Child> | undefined;

export const withoutEngine = (event: HostEvent): Effect[] => link?.withoutEngine(event) ?? standby.screen(event);

/** Which hook runs first varies, so each one starts what it needs. */
export async function hookEnvironment($: Api): Promise<Env> {
  if (current.env) return current.env;
  const env: Env = {
    CARRYON_DISABLE: await $.env.get('CARRYON_DISABLE'),
    CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: await $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
    CLAUDE_CONFIG_DIR: await $.env.get('CLAUDE_CONFIG_DIR'),
    HOME: await $.env.get('HOME'),
    USERPROFILE: await $.env.get('USERPROFILE'),
    ...(await $.process.hookEnv()),
  };
  // Stands the fallback hooks down. Its value is this client's process id, which a client started inside it lacks.
  await $.env.set('CARRYON_MOD', env.CLAUDE_PID);
  current.env = env;
  return env;
}

/** The effects of an event, with its notices already shown. If the engine is down, only the shield's. */
export async function dispatch($: Api, event: HostEvent): Promise<Effect[]> {
  const env = await hookEnvironment($);
  if (env.CARRYON_DISABLE === '1') return [];
  const cwd = env.CLAUDE_PROJECT_DIR ?? (await $.session.cwd());
  link ??= new EngineLink({ ...MOD, pid: Number(env.CLAUDE_PID) || undefined, cwd }, standby);
  const effects = await link.dispatch(transport($), event);
  for (const text of textsOf(effects, 'notify')) $.ui.log(text);
  const gauge = effectOf(effects, 'gauge');
  if (gauge && JSON.stringify(gauge) !== JSON.stringify(current.gauge)) {
    current.gauge = gauge;
    $.ui.invalidate('ui.render');
  }
  return effects;
}
