/** Writes docs/harnesses.md from the built-in harnesses' declarations. */
import { BUILT_IN } from '../apps/cli/src/harnesses.ts';
import type { Declaration, Effect, Harness } from '../packages/core/src/index.ts';
import { emit } from './generated.ts';
import { code, page, table } from './markdown.ts';

type Way = Declaration & { owner: Harness };

const yes = (isSo: unknown) => (isSo ? 'yes' : 'no');
const has = (type: Effect['type']) => (way: Way) => yes(way.effects.includes(type));

const COLUMNS: Record<string, (way: Way) => string> = {
  'Work carried over': has('inject'),
  "The agent's tools": (way) => (way.hasMcpTools ? 'by MCP' : has('tools')(way)),
  "The gauge's line": has('gauge'),
  'A fresh context': has('relay'),
  Autopilot: has('continue'),
  'Smaller images': has('image'),
  Autonote: ({ owner }) => yes(owner.model),
  'A secret in a command': (way) => (way.effects.includes('ask') ? 'asks' : way.heedsGrants ? 'if granted' : 'refused'),
  'What is not masked': ({ unmasked }) => unmasked?.join(', ') ?? 'nothing known',
};

const ways = BUILT_IN.flatMap((owner) => owner.declarations.map((declaration) => ({ ...declaration, owner })));
const rows = ways.map((way) => [`${way.owner.title}, ${way.mode}`, ...Object.values(COLUMNS).map((cell) => cell(way))]);
const proxied = BUILT_IN.filter((harness) => harness.proxy).map(({ name }) => code(`carryon run ${name}`));

emit(
  'docs/harnesses.md',
  page([
    '# What works in which agent',
    `You want to know what carryon can do in your agent. \`carryon status\` tells you for those that you have installed, and this
table for all of them. Each row is one way in which carryon attaches to an agent. All of them share one archive of sessions,
and \`carryon resume --in\` carries a task between any two. This page is made from what the adapters declare.`,
    table(['Agent', ...Object.keys(COLUMNS)], rows),
    `- **Mod** is Claude Code's word for plugin code that runs inside it, and [hooks take over](getting-started.md#the-mod-and-the-fallback-hooks)
  where mods do not run. **Headless** means with nobody at the prompt.
- **Work carried over**: a session is told [where earlier work stands](relay.md), and is [reminded of the past](history.md#what-the-agent-is-told-unasked).
- **The agent's tools** let it [search and keep notes](history.md#for-the-agent) by itself.
- **The gauge's line** shows [how much context is left](gauge.md). With **a fresh context**, carryon can also clear it and have the agent go on.
- **Autopilot** [runs the agent unattended](autopilot.md), and **smaller images** [save tokens](autopilot.md#images).
- **Autonote** says whether [a model can write notes](autonote.md) through this agent's sign-in.
- **A secret in a command** says what happens when the agent puts [a secret's placeholder](shield.md#placeholders) in a shell command.`,
    `${proxied.join(' and ')} mask every request, which also covers what the last column lists for those two.
[The security model](security.md) has the details and the limits of each.`,
  ]),
);
