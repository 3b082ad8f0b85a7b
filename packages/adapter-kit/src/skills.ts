import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse, stringify } from 'yaml';

/** One `/carryon:` command. */
export interface Skill {
  name: string;
  description: string;
  /** What the model is told if the engine does not answer the command. `$ARGUMENTS` stands for what follows its name. */
  instructions: string;
  /** The model is not to pick it by itself. */
  isForUserOnly: boolean;
}

/** Holds `NAME/SKILL.md` for each, which a harness that reads that format can take as it is. */
export const SKILLS_FOLDER = fileURLToPath(new URL('../skills', import.meta.url));

export function readSkills(): Skill[] {
  return readdirSync(SKILLS_FOLDER).map((name) => {
    const text = readFileSync(join(SKILLS_FOLDER, name, 'SKILL.md'), 'utf8');
    const [, front = '', body = ''] = /^---\n(.*?)\n---\n(.*)/s.exec(text) ?? [];
    const { description, 'disable-model-invocation': isForUserOnly = false } = parse(front);
    return { name, description, instructions: body.trim(), isForUserOnly };
  });
}

/** By their paths in a plugin's folder: `commands.json`, which its `Runtime` reads, and the skills that a model may pick. */
function pluginSkillFiles(): Map<string, string> {
  const skills = readSkills();
  const files = new Map([['commands.json', `${JSON.stringify(skills, ['name', 'description', 'instructions'], 2)}\n`]]);
  for (const { name, description, instructions } of skills.filter(({ isForUserOnly }) => !isForUserOnly)) {
    const front = stringify({ name: `carryon-${name}`, description }, { lineWidth: 0 });
    files.set(
      `skills/carryon-${name}/SKILL.md`,
      `---\n${front}---\n\n${instructions.replaceAll('$ARGUMENTS', '').trim()}\n`,
    );
  }
  return files;
}

/** For a build: writes the commands and skills of a plugin that registers them itself, and a `package.json` of these fields. */
export function writePlugin(folder: string, manifest: object): void {
  const plugin = { name: 'carryon', type: 'module', ...manifest };
  for (const [name, text] of pluginSkillFiles().set('package.json', `${JSON.stringify(plugin, null, 2)}\n`)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
