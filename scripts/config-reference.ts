/** Writes docs/configuration.md from the config's schema. */
import { configSchema } from '../packages/engine/src/config/edit.ts';
import { emit } from './generated.ts';
import { code, page, table } from './markdown.ts';

type Schema = ReturnType<typeof configSchema>;

const INTRODUCTION = `# Configuration

<!-- Made by \`npm run generate\`, from the config's schema and scripts/config-reference.ts. -->

You need no setting to start. To change one, such as the lines that carryon shows in a session, run:

\`\`\`sh
carryon config set notices.enabled false
\`\`\`

\`\`\`text
notices.enabled is false.
\`\`\`

That checks the value, and keeps your comments in \`config.json\`. \`carryon config unset KEY\` goes back to the default,
\`carryon config list\` prints the file's path, and \`carryon config schema\` prints its JSON Schema for your editor (also
published as \`@carryon/engine/schemas/config.json\`).

The settings under \`shield\`, \`gauge\`, \`guard\`, \`images\` and \`autopilot\` reach a running session at once. The others
take effect when the agent next starts. A repository cannot change the file. If it is broken, a command stops, and a session
goes on with the defaults and tells you so.

## Environment

| Variable | Effect |
|---|---|
| \`CARRYON_HOME\` | One folder for both config and data, in place of [the platform's usual ones](data.md) |
| \`CARRYON_HOOK_IDLE_SECONDS\` | How long [the hooks' engine](data.md#what-stays-running) waits for another hook: 600 by default. With 0, none is started. |
| \`CARRYON_DISABLE=1\` | Turns everything off, the masking of secrets included |
| \`CARRYON_DATABASE_URL\` | Makes [a team's server](teams.md) the store for every project |
| \`CARRYON_IMAGES=0\` | Leaves images as they are |
| \`CLAUDE_CONFIG_DIR\` | Claude Code's folder, as for Claude Code |
| \`CODEX_HOME\` | Codex's folder, as for Codex |
| \`OPENCODE_CONFIG_DIR\`, \`OPENCODE_DB\` | opencode's folder and database, as for opencode |
| \`GEMINI_CLI_HOME\` | The folder that holds \`.gemini\`, as for Gemini CLI |
| \`OMP_PROFILE\`, \`PI_CONFIG_DIR\`, \`PI_CODING_AGENT_DIR\` | omp's folders, as for omp |
| \`NO_COLOR\` | Draws [the gauge](gauge.md) with no colour |
| \`VISUAL\`, \`EDITOR\` | The editor for notes and plans |

A clone has three settings of its own, in \`git config\`: \`carryon.project\` says [which project it is](relay.md),
\`carryon.verify\` what [autopilot](autopilot.md) must get to pass, and \`carryon.images\` whether images are shrunk.`;

/** What each group of settings is about, in words that need no other page. */
const TOPICS: Record<string, string> = {
  baton: 'A [baton](relay.md) is the text that tells a new context where the work stands.',
  memory: 'These control what is [stored of your sessions, and recalled](search.md) for the agent.',
  knowledge:
    '[Notes and plans](knowledge.md) are Markdown files that outlive sessions. An entry is a note, a doc or a decision record.',
  autonote: '[Autonote](autonote.md) has a model write notes on a session that has ended.',
  model: 'carryon calls a model only for autonote and `carryon distill`.',
  gauge:
    'The [gauge](gauge.md) shows how much context is left before compaction, when the agent replaces it with a summary.',
  autopilot: '[Autopilot](autopilot.md) has the agent work through a spec with nobody watching.',
  guard: 'The [guard](autopilot.md#the-command-guard) refuses destructive commands.',
  images: 'carryon can give the model a smaller copy of a large image.',
  shield: 'The [shield](shield.md) masks secrets before they reach the model.',
  notices:
    'The model sees none of these lines, and a session with nobody at the prompt, such as `claude -p`, shows none. (On Windows, carryon cannot tell that of Codex or Gemini CLI.)',
  handoff: "A [handoff](handoffs.md) is the stored record of a session's work, from which batons are written.",
};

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
  return settings.length > 0
    ? [`## ${name}`, TOPICS[name] ?? [], table(['Setting', 'Meaning', 'Values', 'Default'], settings)].flat()
    : [];
});

emit('docs/configuration.md', page([INTRODUCTION, ...sections]));
