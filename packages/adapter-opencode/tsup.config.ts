import { writePlugin } from '@carryon/adapter-kit/skills';
import { defineConfig } from 'tsup';
import { bundledPlugin, library } from '../../tsup.base.ts';
import manifest from './package.json' with { type: 'json' };

const { version, description } = manifest;
const entries = { plugin: 'src/host/index.ts', terminal: 'src/host/terminal.ts', ask: 'src/host/ask.ts' };
const plugin = bundledPlugin(entries, '@opentui/', () => writePlugin('dist/plugin', { version, description }));

export default defineConfig(({ dts }) => [
  { ...library({ index: 'src/node/harness.ts' }), clean: ['!plugin/**'] },
  ...(dts ? [] : [plugin]),
]);
