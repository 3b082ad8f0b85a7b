import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { NODE_LAUNCHER } from '@carryon/adapter-kit/node';
import { SKILLS_FOLDER } from '@carryon/adapter-kit/skills';
import { defineConfig, type Options } from 'tsup';
import { library } from '../../tsup.base.ts';

/** The mod and the copies of the launcher and the skills are committed, because Claude Code installs a marketplace's plugin from git and builds nothing. */
const mod: Options = {
  entry: { mod: 'src/host/index.ts' },
  outDir: 'plugin/hooks',
  format: 'esm',
  platform: 'neutral',
  target: 'es2023',
  noExternal: [/./],
  splitting: false,
  esbuildOptions(options) {
    options.conditions = ['@carryon/source'];
    options.mainFields = ['module', 'main'];
  },
  minify: true,
  banner: { js: '// Built from packages/adapter-claude/src/host by `npm run build`. Do not edit.' },
  async onSuccess() {
    writeFileSync('plugin/hooks/launcher.cjs', NODE_LAUNCHER);
    rmSync('plugin/skills', { recursive: true, force: true });
    cpSync(SKILLS_FOLDER, 'plugin/skills', { recursive: true });
  },
};

export default defineConfig(({ dts }) => [
  library({ index: 'src/node/harness.ts', node: 'src/node/index.ts', host: 'src/host/index.ts' }),
  ...(dts ? [] : [mod]),
]);
