import { defineConfig } from 'tsup';
import { library } from '../../tsup.base.ts';
import { writePluginFiles } from './plugin-files.ts';

export default defineConfig({
  ...library({ index: 'src/harness.ts' }),
  onSuccess: async () => writePluginFiles('dist/plugin'),
});
