import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readSkills } from '@carryon/adapter-kit/skills';
import manifest from './package.json' with { type: 'json' };
import { commandPrompt } from './src/prompts.ts';

/** Here this command reaches the model even when the engine has carried it out, as only a turn's end can clear the context. */
const RELAY = `Follow the note that begins "carryon relay". If there is none, carryon's engine is not running: tell the user so in
one line, and that \`carryon doctor\` says why. Do nothing else then.`;

/** Writes the extension, but for its hooks, which name the folder that it is installed in. */
export function writePluginFiles(folder: string): void {
  const extension = {
    name: 'carryon',
    version: manifest.version,
    description: 'Keeps work across compression, /clear and crashes, remembers past sessions, and masks secrets',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Gemini CLI fills it in.
    mcpServers: { carryon: { command: 'sh', args: ['${extensionPath}/run.sh', 'mcp'] } },
  };
  const files = new Map([
    ['gemini-extension.json', `${JSON.stringify(extension, null, 2)}\n`],
    ...['run.sh', 'run.cjs'].map((name) => [name, readFileSync(new URL(name, import.meta.url), 'utf8')] as const),
  ]);
  // A JSON string is a string in TOML and in YAML too.
  const quoted = JSON.stringify;
  for (const { name, description, instructions, isForUserOnly } of readSkills()) {
    const body = name === 'relay' ? RELAY : instructions.replace('$ARGUMENTS', '').trim();
    const prompt = commandPrompt(`/carryon:${name} {{args}}`, body);
    files.set(`commands/carryon/${name}.toml`, `description = ${quoted(description)}\nprompt = ${quoted(prompt)}\n`);
    // The skills of all extensions share one set of names.
    const skill = `---\nname: carryon-${name}\ndescription: ${quoted(description)}\n---\n\n${body}\n`;
    if (!isForUserOnly) files.set(`skills/carryon-${name}/SKILL.md`, skill);
  }
  rmSync(folder, { recursive: true, force: true });
  for (const [name, text] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
