/** Writes docs/harnesses.md from the built-in harnesses' declarations. */
import { BUILT_IN } from '../apps/cli/src/harnesses.ts';
import type { Declaration, Effect, Harness } from '../packages/core/src/index.ts';
import { emit } from './generated.ts';
import { code, page, table } from './markdown.ts';

type Way = Declaration & { owner: Harness };

const yes = (isSo: unknown) => (isSo ? 'yes' : 'no');
const has = (type: Effect['type']) => (way: Way) => yes(way.effects.includes(type));

const COLUMNS: Record<string, (way: Way) => string> = {
  'Batons and recall': has('inject'),
  "The agent's tools": (way) => (way.hasMcpTools ? 'by MCP' : has('tools')(way)),
  "The gauge's line": has('gauge'),
  Relay: has('relay'),
  Autopilot: has('continue'),
  'Smaller images': has('image'),
  'Autonote by its sign-in': ({ owner }) => yes(owner.model),
  'A secret in a command': (way) => (way.effects.includes('ask') ? 'asks' : way.heedsGrants ? 'if granted' : 'refused'),
  'What stays raw': ({ unmasked }) => unmasked?.join(', ') ?? 'nothing known',
};

const ways = BUILT_IN.flatMap((owner) => owner.declarations.map((declaration) => ({ ...declaration, owner })));
const rows = ways.map((way) => [`${way.owner.title}, ${way.mode}`, ...Object.values(COLUMNS).map((cell) => cell(way))]);
const proxied = BUILT_IN.filter((harness) => harness.proxy).map(({ name }) => code(`carryon run ${name}`));

emit(
  'docs/harnesses.md',
  page([
    '# What works in which agent',
    `Each row is one way in which carryon attaches to an agent; \`carryon status\` shows which you have. All of them share one
store, and \`carryon resume --in\` carries a task between any two. This page is made from what the adapters declare.`,
    table(['Agent', ...Object.keys(COLUMNS)], rows),
    `${proxied.join(' and ')} mask every request, so that those paths are not raw.
[The security model](security.md) has the details and the limits of each.`,
  ]),
);
