import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse, stringify } from 'yaml';
import manifest from './package.json' with { type: 'json' };

/** The one source of both harnesses' commands. It lives there because Claude Code installs from git, with no build. */
const SKILLS = '../adapter-claude/plugin/skills';

function readSkill(name: string) {
  const [, front = '', body = ''] =
    /^---\n(.*?)\n---\n(.*)/s.exec(readFileSync(join(SKILLS, name, 'SKILL.md'), 'utf8')) ?? [];
  const { description, 'disable-model-invocation': isForUserOnly } = parse(front);
  return { name, description, instructions: body.trim(), isForUserOnly };
}

/** Writes what the plugin holds beside its extension: a manifest, the commands, and the skills that a model may pick. */
export function writePluginFiles(folder: string): void {
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), `${text}\n`);
  };
  const { version, description } = manifest;
  const plugin = { name: 'carryon', version, description, type: 'module', omp: { extensions: ['./extension.js'] } };
  write('package.json', JSON.stringify(plugin, null, 2));

  const skills = readdirSync(SKILLS).map(readSkill);
  write('commands.json', JSON.stringify(skills, ['name', 'description', 'instructions'], 2));
  for (const skill of skills.filter(({ isForUserOnly }) => !isForUserOnly)) {
    const front = { name: `carryon-${skill.name}`, description: skill.description };
    const body = skill.instructions.replaceAll('$ARGUMENTS', '').trim();
    write(`skills/${front.name}/SKILL.md`, `---\n${stringify(front, { lineWidth: 0 })}---\n\n${body}`);
  }
}
