import { defineConfig, type Options } from 'tsup';
import { library } from '../../tsup.base.ts';
import { writePluginFiles } from './plugin-files.ts';

/** Each is one file, since a plugin that is linked has no dependencies installed. */
const extension: Options = {
  entry: { extension: 'src/host/index.ts', ask: 'src/host/ask.ts' },
  outDir: 'dist/plugin',
  format: 'esm',
  platform: 'neutral',
  target: 'es2023',
  noExternal: [/^(?!@oh-my-pi\/)/],
  external: [/^@oh-my-pi\//],
  splitting: false,
  esbuildOptions(options) {
    options.conditions = ['@carryon/source'];
    options.mainFields = ['module', 'main'];
  },
  onSuccess: async () => writePluginFiles('dist/plugin'),
};

export default defineConfig(({ dts }) => [
  {
    ...library({ index: 'src/node/harness.ts', node: 'src/node/index.ts', host: 'src/host/index.ts' }),
    clean: ['!plugin/**'],
  },
  ...(dts ? [] : [{ ...extension, clean: true }]),
]);
