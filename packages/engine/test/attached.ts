import { join } from 'node:path';
import { MOD } from '@carryon/adapter-claude/node';
import { PROTOCOL_VERSION } from '@carryon/core';
import { Dispatcher, findHome, Shields } from '../src/index.ts';

/** A dispatcher with no store behind it. Sending an event gives its effects by their type. */
export function attached(scratch, config = {}, { cwd = scratch.project, pid = process.pid } = {}) {
  scratch.write(join(scratch.carryonHome, 'config.json'), JSON.stringify(config));
  const shields = new Shields(findHome(scratch.env), scratch.env);
  const dispatcher = new Dispatcher(
    { protocol: PROTOCOL_VERSION, ...MOD, cwd, pid },
    { shields, background: async () => [] },
  );
  const session = { id: 'session', transcript: '', cwd, attended: true };
  return async (type, fields = {}) => {
    const effects = await dispatcher.dispatch({ type, session, ...fields });
    return Object.fromEntries(effects.map((effect) => [effect.type, effect]));
  };
}
