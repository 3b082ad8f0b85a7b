/** Writes docs/shield-rules.md from the rules. */
import { type FileFormat, secretFiles } from '../packages/shield/src/files/patterns.ts';
import { rules } from '../packages/shield/src/rules/index.ts';
import type { Rule } from '../packages/shield/src/rules/rule.ts';
import { emit } from './generated.ts';
import { table } from './markdown.ts';

const SHOWN_AS: Record<FileFormat, string> = {
  settings: 'names, with values masked',
  json: 'JSON, with values masked',
  xml: 'XML, with values masked',
  fields: 'records, with passwords masked',
  armoured: 'armour, with the key masked',
  lines: 'each line masked',
  opaque: 'withheld',
};

const code = (...texts: readonly string[]) => texts.map((text) => `\`${text}\``).join(', ');

function ruleTable<T extends Rule['type']>(
  type: T,
  extraColumns: Record<string, (rule: Extract<Rule, { type: T }>) => string> = {},
): string {
  const rows = rules
    .filter((rule): rule is Extract<Rule, { type: T }> => rule.type === type)
    .map((rule) => [code(rule.id), rule.format, ...Object.values(extraColumns).map((cell) => cell(rule))]);
  return table(['Rule', 'Format', ...Object.keys(extraColumns)], rows);
}

function renderRulesPage(): string {
  const fileRows = secretFiles.map(({ description, globs, format }) => [description, code(...globs), SHOWN_AS[format]]);
  return `# Shield rules

<!-- Made by \`npm run generate\`, from the rules. -->

To find out which rule masks something, scan the file that holds it. Each finding has its place, the rule's id, and the
placeholder that the model sees in place of the secret:

\`\`\`sh
carryon shield scan settings.txt
\`\`\`

\`\`\`text
settings.txt:1:16: url-password {{SECRET_1a2b3c4d}}
\`\`\`

To turn a rule off, add its id to the setting [\`shield.disabledRules\`](configuration.md#shield).

The [shield](shield.md), which masks secrets, has ${rules.length} built-in rules and knows ${secretFiles.length} kinds of secret file. Every rule also runs on text with up to
three layers of colour codes, base64, or JSON, Markdown, percent and HTML escapes undone. References
(\`$TOKEN\`), filled-in formats (\`xxxxx\`) and well-known examples from vendors' documentation are not masked.

Two more ids appear in findings: \`known-value\` for a value learned from a secret file or the environment, and
\`secret-file\` for a value masked because of the file that it is in.

## Tokens

These are found anywhere, by a fixed part and the shape around it.

${ruleTable('token', { 'Fixed part': (rule) => code(...rule.prefixes) })}

## Vendors' keys without a fixed part

These are found by their shape, when they are assigned to a secret-like name that mentions the vendor.

${ruleTable('named', { 'Name mentions': (rule) => code(...rule.vendors) })}

## URLs, headers and commands

${ruleTable('context', { Example: (rule) => code(rule.example) })}

## Structures and names

${ruleTable('structure')}

## Secret files

A pattern matches the end of a path, in any case, also with a backup suffix such as \`.bak\`. A template such as
\`.env.example\` is an ordinary file. Switches, small numbers and ordinary settings such as a host or region stay
visible. A secret file that is not UTF-8 text is withheld.

${table(['File', 'Patterns', 'Shown as'], fileRows)}
`;
}

emit('docs/shield-rules.md', renderRulesPage());
