// @ts-check
/** @import { InstallerOptions } from '@carryon/core' */
import { join } from 'node:path';
import { pluginInstaller, shellCommand } from '@carryon/adapter-kit/node';
import { readSkills } from '@carryon/adapter-kit/skills';
import { quillFolder } from './facts.js';

const EVENTS = ['start', 'prompt', 'call', 'result', 'stop', 'end'];

/** @param {InstallerOptions} options */
export function quillInstaller({ env, project, command }) {
  const root = project ? join(project, '.quill') : quillFolder(env);
  const item = { run: shellCommand([...command, 'hook', 'quill']) };
  return pluginInstaller({
    folder: join(root, 'plugins', 'carryon'),
    command,
    manifest: 'plugin.json',
    files: () =>
      new Map(readSkills().map(({ name, instructions }) => [`commands/${name}.md`, instructions])).set(
        'plugin.json',
        JSON.stringify({ name: 'carryon', version: '1.0.0' }),
      ),
    settings: [
      { file: join(root, 'settings.json'), entries: () => EVENTS.map((event) => ({ path: ['hooks', event], item })) },
    ],
  });
}
