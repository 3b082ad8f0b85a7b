import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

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
