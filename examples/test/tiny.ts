import { carryonHooks } from '../minimal-adapter/adapter.ts';

const write = { id: 'call-1', name: 'write', input: { path: 'notes.txt', content: '<<INPUT>>' } };

/** What Tiny gives its hooks, as a hook's name and its arguments. */
export const recordings = {
  start: [['start', { id: 'session-1', transcript: '/home/dev/.tiny/session-1.tiny', cwd: '/home/dev/shop' }]],
  prompt: [['prompt', '<<TYPED>>']],
  tool: [['tool', write, { text: '<<OUTPUT>>', isError: false }]],
  failure: [['tool', write, { text: 'Error: <<OUTPUT>>', isError: true }]],
  turnEnd: [['turnEnd']],
  end: [['exit']],
};

/** Does with the hooks' answers what Tiny does. */
export async function attach({ engine, toModel, toUser, toTool }) {
  const hooks = carryonHooks(engine, toUser);
  return async ([[name, payload, result]]) => {
    const run = async ({ input }) => {
      toTool(input);
      return result;
    };
    toModel(await hooks[name](payload, run));
  };
}
