import type { Feature } from '../feature.ts';

/** Tells a new context of the project's notes and plans, and has what a session learned written down. */
export const knowledge: Feature = {
  title: 'The knowledge base',
  fails: 'open',
  attach() {},
  commands: {
    record: {
      help: 'keep something for later sessions',
      stored: async (services, event) => (await import('./session.ts')).styleForRecord(services, event),
    },
    review: { help: 'check the knowledge base, or one topic of it' },
    plan: { help: 'make, take up, pause or complete a plan that spans sessions' },
    autonote: {
      help: 'with "off", have no notes written automatically from this session',
      stored: async (services, event) => (await import('./autonote/session.ts')).switchAutonote(services, event),
    },
  },
  tools: async () => [(await import('./record-tool.ts')).recordTool, (await import('./plan-tool.ts')).planTool],
  stored: () => import('./stored.ts'),
};
