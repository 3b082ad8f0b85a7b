/** carryon for Tiny. It turns hooks into events and carries out the effects, and decides nothing. */
import { resolve } from 'node:path';
import {
  type Action,
  EngineLink,
  effectOf,
  type HostEvent,
  type HostSession,
  rewritten,
  type Transport,
  textsOf,
} from '@carryon/core/client';
import { admit, Standby } from '@carryon/shield/screen';
import type { Hooks } from './harness.ts';
import { DECLARATION } from './reader.js';

export function carryonHooks(transport: Transport<unknown>, tell: (line: string) => void): Hooks {
  const link = new EngineLink({ ...DECLARATION, cwd: process.cwd() }, new Standby());
  /** Text for the model, which goes with the next prompt or result. */
  const pending: string[] = [];
  let session: HostSession;

  async function dispatch(event: HostEvent) {
    const effects = await link.dispatch(transport, event);
    pending.push(...textsOf(effects, 'inject'));
    for (const notice of textsOf(effects, 'notify')) tell(`carryon: ${notice}`);
    return effects;
  }

  return {
    async start(given) {
      session = { ...given, attended: true };
      await dispatch({ type: 'start', session, source: 'new' });
    },

    async prompt(typed) {
      const typing = await dispatch({ type: 'typing', text: typed });
      const text = rewritten(typed, typing);
      const denial = effectOf(typing, 'deny') ?? effectOf(await dispatch({ type: 'prompt', session, text }), 'deny');
      return denial ? void tell(denial.reason) : { text, context: pending.splice(0) };
    },

    async tool(call, run) {
      const action: Action = { type: call.name === 'write' ? 'edit' : 'read', paths: [resolve(call.input.path)] };
      const use = { session, tool: call.name, input: call.input, action };
      const { input, refusal } = await admit(call.input, await dispatch({ type: 'tool-call', ...use }));
      if (refusal !== undefined) return { text: refusal, isError: true };

      const { text, isError } = await run({ ...call, input });
      const after = await dispatch({ type: 'tool-result', ...use, outcome: isError ? 'error' : 'ok', value: text });
      return { text: [rewritten(text, after), ...pending.splice(0)].join('\n\n'), isError };
    },

    turnEnd: async () => void (await dispatch({ type: 'turn-end', session })),
    async exit() {
      await dispatch({ type: 'end', session, reason: 'exit' });
      await link.close();
    },
  };
}
