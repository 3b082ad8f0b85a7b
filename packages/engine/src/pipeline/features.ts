import { autopilot } from '../features/autopilot/index.ts';
import type { Feature } from '../features/feature.ts';
import { gauge } from '../features/gauge/index.ts';
import { images } from '../features/images/index.ts';
import { knowledge } from '../features/knowledge/index.ts';
import { recall } from '../features/recall/index.ts';
import { relay } from '../features/relay/index.ts';
import { shield } from '../features/shield/index.ts';
import { team } from '../features/team/index.ts';

/**
 * The order in which every event passes the features. The shield masks it before any other sees it. The relay brings
 * the archive up to date for those that read it. Autopilot refuses a call before anything is looked up for it, and
 * decides whether the work goes on before the gauge would relay it.
 */
const PLUGGED_IN: Feature[] = [shield, relay, autopilot, recall, knowledge, gauge, images, team];

/** The commands that speak for all features. */
const overview: Feature = {
  title: 'The overview',
  fails: 'open',
  attach() {},
  commands: {
    status: {
      help: 'the context level, what is saved, and what was delivered',
      ignoresExclusion: true,
      stored: async (services, event) => (await import('../status/command.ts')).statusCommand(services, event),
    },
    help: { help: 'this list', decide: async () => [{ type: 'reply', text: help() }] },
  },
};

export const FEATURES = [...PLUGGED_IN, overview];

/** Every `/carryon:` command, by its name. */
export const COMMANDS = new Map(
  FEATURES.flatMap((feature) =>
    Object.entries(feature.commands ?? {}).map(([name, command]) => [name, { feature, ...command }] as const),
  ),
);

function help(): string {
  const lines = [...COMMANDS].map(([name, { help }]) => `/carryon:${name.padEnd(11)} ${help}`);
  return [...lines.sort(), 'In a terminal, `carryon --help` lists the rest.'].join('\n');
}
