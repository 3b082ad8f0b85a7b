import type { Feature } from '../feature.ts';

const commands = () => import('./commands.ts');

/** Archives a session, writes its handoffs, and gives its baton to the context that carries on. */
export const relay: Feature = {
  title: 'Carrying work over',
  fails: 'open',
  attach() {},
  commands: {
    handoff: {
      help: 'have the agent write its notes for the next session',
      stored: async (services, event) => (await commands()).handoff(services, event),
    },
    replay: {
      help: "bring in an earlier session's work",
      stored: async (services, event) => (await commands()).replay(services, event),
    },
    forget: {
      help: 'carry nothing over at the next start or /clear',
      ignoresExclusion: true,
      stored: async (services, event) => (await commands()).forget(services, event),
    },
  },
  tools: async () => [(await import('./handoff-tool.ts')).handoffTool],
  stored: () => import('./stored.ts'),
};
