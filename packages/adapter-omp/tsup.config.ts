import { writePlugin } from '@carryon/adapter-kit/skills';
import { defineConfig } from 'tsup';
import { bundledPlugin, library } from '../../tsup.base.ts';
import manifest from './package.json' with { type: 'json' };

const { version, description } = manifest;
const extension = bundledPlugin({ extension: 'src/host/index.ts', ask: 'src/host/ask.ts' }, '@oh-my-pi/', () =>
  writePlugin('dist/plugin', { version, description, omp: { extensions: ['./extension.js'] } }),
);

export default defineConfig(({ dts }) => [
  {
    ...library({ index: 'src/node/harness.ts', node: 'src/node/index.ts', host: 'src/host/index.ts' }),
    clean: ['!plugin/**'],
  },
  ...(dts ? [] : [extension]),
]);
