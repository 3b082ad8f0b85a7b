import type { Feature } from '../feature.ts';

/** Sends the sessions of an enrolled project to its team's server. No session ever waits for that. */
export const team: Feature = {
  title: "Sending to the team's server",
  fails: 'open',
  attach() {},
  stored: () => import('./stored.ts'),
};
