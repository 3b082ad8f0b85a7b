import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readSkills } from '@carryon/adapter-kit/skills';
import { stringify } from 'yaml';
import manifest from './package.json' with { type: 'json' };

/** Writes what the plugin holds beside its extension: a manifest, the commands, and the skills that a model may pick. */
export function writePluginFiles(folder: string): void {
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), `${text}\n`);
  };
  const { version, description } = manifest;
  const plugin = { name: 'carryon', version, description, type: 'module', omp: { extensions: ['./extension.js'] } };
  write('package.json', JSON.stringify(plugin, null, 2));

  const skills = readSkills();
  write('commands.json', JSON.stringify(skills, ['name', 'description', 'instructions'], 2));
  for (const skill of skills.filter(({ isForUserOnly }) => !isForUserOnly)) {
    const front = { name: `carryon-${skill.name}`, description: skill.description };
    const body = skill.instructions.replaceAll('$ARGUMENTS', '').trim();
    write(`skills/${front.name}/SKILL.md`, `---\n${stringify(front, { lineWidth: 0 })}---\n\n${body}`);
  }
}
