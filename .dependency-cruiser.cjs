const { readdirSync } = require('node:fs');

const ADAPTERS = readdirSync(`${__dirname}/packages`).filter((name) => /^adapter-(?!kit$)/.test(name));

/** What each package may import of the others. Imports point towards core. */
const MAY_IMPORT = {
  core: [],
  shield: [],
  gauge: ['core'],
  autopilot: ['core'],
  memory: ['core'],
  importers: ['core', 'memory'],
  'backend-sql': ['core'],
  'backend-sqlite': ['core', 'backend-sql'],
  'backend-postgres': ['core', 'backend-sql'],
  testkit: ['core'],
  engine: ['core', 'memory', 'shield', 'gauge', 'autopilot'],
  'adapter-kit': ['core'],
  ...Object.fromEntries(ADAPTERS.map((name) => [name, ['core', 'shield', 'gauge', 'adapter-kit']])),
};

/** The engine's folders. Each may import only those before it, so there is no cycle among them, not even of types. */
const ENGINE_LAYERS =
  `system config secrets working-set servers services snapshot scrub archive library semantic sharing handoffs
  features status pipeline proxy upkeep api ai-sdk`.split(/\s+/);

const ENGINE = '^packages/engine/src';

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([name, allowed]) => ({
      name: `${name}-layer`,
      severity: 'error',
      from: { path: `^packages/${name}/` },
      to: { path: '^(packages|apps)/', pathNot: `^packages/(${[name, ...allowed].join('|')})/` },
    })),
    ...ENGINE_LAYERS.map((name, index) => ({
      name: `engine-${name}-layer`,
      severity: 'error',
      from: { path: `${ENGINE}/${name}/` },
      to: { path: `${ENGINE}/`, pathNot: `${ENGINE}/(${ENGINE_LAYERS.slice(0, index + 1).join('|')})/` },
    })),
    {
      name: 'engine-folder-has-a-layer',
      severity: 'error',
      from: { path: `${ENGINE}/[^/]+/`, pathNot: `${ENGINE}/(${ENGINE_LAYERS.join('|')})/` },
      to: {},
    },
    {
      name: 'features-stand-apart',
      comment: 'What two features need moves to a lower layer, or is announced through the pipeline.',
      severity: 'error',
      from: { path: `${ENGINE}/features/([^/]+)/` },
      to: { path: `${ENGINE}/features/[^/]+/`, pathNot: `${ENGINE}/features/$1/` },
    },
    {
      name: 'apps-use-what-is-public',
      severity: 'error',
      from: { path: '^apps/' },
      to: { path: '^packages/.*/(internal|team/index)\\.ts$' },
    },
    {
      name: 'pure',
      comment: 'These run inside harnesses that have no Node. Codex and Gemini CLI load no code of ours.',
      severity: 'error',
      from: {
        path: '^packages/(core|gauge|autopilot|shield|adapter-[^/]+)/',
        pathNot:
          '^packages/(shield/src/vault|adapter-[^/]+/src/node)/|^packages/adapter-(kit/src/skills|codex/|gemini/)',
      },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'host-needs-no-node',
      severity: 'error',
      from: { path: '^packages/adapter-[^/]+/src/host/' },
      to: { path: '/src/(node|vault)/' },
    },
    {
      name: 'engine-knows-no-sql',
      severity: 'error',
      from: { path: '^packages/(engine|memory)/' },
      to: { path: 'node_modules/(kysely|better-sqlite3|pg)/' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['@carryon/source', 'import', 'node', 'default'],
    },
  },
};
