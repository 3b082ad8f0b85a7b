/** Writes docs/configuration.md from the config's schema. */
import { configSchema } from '../packages/engine/src/config/edit.ts';
import { emit } from './generated.ts';
import { code, page, table } from './markdown.ts';

type Schema = ReturnType<typeof configSchema>;

const INTRODUCTION = `# Configuration

<!-- Made by \`npm run generate\`, from the config's schema and scripts/config-reference.ts. -->

No setting is needed. There is one file, \`config.json\`, which may hold comments; \`carryon config list\` prints its path.
A repository cannot change it. A command stops at a broken file, and a session goes on with the defaults and says so.

\`\`\`sh
carryon config set gauge.style plain     # checks the value, and keeps the file's comments
carryon config unset gauge.style
carryon config schema                    # its JSON Schema, for your editor; also @carryon/engine/schemas/config.json
\`\`\`

The settings under \`shield\`, \`gauge\`, \`guard\`, \`images\` and \`autopilot\` reach a running session at once, and the
others from the harness's next start.

## Environment

| Variable | Effect |
|---|---|
| \`CARRYON_HOME\` | One folder for both config and data, in place of [the platform's usual ones](data.md) |
| \`CARRYON_HOOK_IDLE_SECONDS\` | How long [the hooks' engine](data.md#what-stays-running) waits for another hook: 600 by default. With 0, none is started. |
| \`CARRYON_DISABLE=1\` | Turns everything off, the shield included |
| \`CARRYON_DATABASE_URL\` | Makes [a team's server](teams.md) the store for every project |
| \`CARRYON_IMAGES=0\` | Leaves images as they are |
| \`CLAUDE_CONFIG_DIR\` | Claude Code's folder, as for Claude Code |
| \`CODEX_HOME\` | Codex's folder, as for Codex |
| \`OPENCODE_CONFIG_DIR\`, \`OPENCODE_DB\` | opencode's folder and database, as for opencode |
| \`GEMINI_CLI_HOME\` | The folder that holds \`.gemini\`, as for Gemini CLI |
| \`OMP_PROFILE\`, \`PI_CONFIG_DIR\`, \`PI_CODING_AGENT_DIR\` | omp's folders, as for omp |
| \`NO_COLOR\` | Draws the gauge with no colour |
| \`VISUAL\`, \`EDITOR\` | The editor for notes and plans |

A clone has three settings of its own, in \`git config\`: \`carryon.project\` says [which project it is](relay.md),
\`carryon.verify\` what [autopilot](autopilot.md) must get to pass, and \`carryon.images\` whether images are shrunk.`;

const objects = (schemas: unknown[]) => schemas.filter((each): each is Schema => typeof each === 'object');

function kindOf(schema: Schema): string {
  const { type, minimum, maximum = Number.MAX_SAFE_INTEGER, items } = schema;
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (choices) return choices.map((choice) => code(String(choice))).join(', ');
  if (type === 'array') return `list of ${objects([items]).map(kindOf).join()}`;
  if (type === 'object') return code(`{ ${Object.keys(schema.properties ?? {}).join(', ')} }`);
  if (schema.oneOf) return objects(schema.oneOf).map(variantOf).join(' or ');
  if (type === 'boolean') return '`true`, `false`';
  if (type === 'string') return 'text';
  if (minimum === undefined) return 'a number above 0';
  return maximum < Number.MAX_SAFE_INTEGER ? `${minimum} to ${maximum}` : `${minimum} or more`;
}

function variantOf({ properties = {} }: Schema): string {
  const fields = Object.entries(properties).map(([name, field]) =>
    typeof field === 'object' && field.const ? `${name}: "${field.const}"` : name,
  );
  return code(`{ ${fields.join(', ')} }`);
}

function rows(key: string, schema: Schema | boolean): string[][] {
  if (typeof schema === 'boolean' || key === '$schema') return [];
  if (schema.properties)
    return Object.entries(schema.properties).flatMap(([name, inner]) => rows(`${key}.${name}`, inner));
  if (!schema.description) throw new Error(`The setting ${key} has no description.`);
  const usual = schema.default === undefined ? '' : code(JSON.stringify(schema.default).replaceAll('","', '", "'));
  return [[code(key), schema.description, kindOf(schema), usual]];
}

const sections = Object.entries(configSchema().properties ?? {}).flatMap(([name, schema]) => {
  const settings = rows(name, schema);
  return settings.length > 0 ? [`## ${name}`, table(['Setting', 'Meaning', 'Values', 'Default'], settings)] : [];
});

emit('docs/configuration.md', page([INTRODUCTION, ...sections]));
