import { cpSync, existsSync, rmSync } from 'node:fs';
import { defineConfig, type Plugin } from 'rolldown';
import { Visitor } from 'rolldown/utils';
import license from 'rollup-plugin-license';
import manifest from './package.json' with { type: 'json' };

const packaging: Plugin = {
  name: 'packaging',
  // What is left of `import()` by now loads a module from outside the bundle. See src/launch.ts.
  renderChunk(code, { name }) {
    if (name === 'launch' || !code.includes('import(')) return null;
    const starts: number[] = [];
    new Visitor({ ImportExpression: ({ start }) => void starts.push(start) }).visit(this.parse(code));
    return [0, ...starts].map((from, index) => code.slice(from, starts[index])).join('require.');
  },
  writeBundle() {
    rmSync('node_modules/.cache/carryon', { recursive: true, force: true });
    for (const dependency of Object.keys(manifest.devDependencies)) {
      const [, name] = dependency.split('@carryon/adapter-');
      const plugin = ['plugin', 'dist/plugin'].map((path) => `../../packages/adapter-${name}/${path}`).find(existsSync);
      if (plugin) cpSync(plugin, `dist/plugins/${name}`, { recursive: true });
    }
    cpSync('../viewer/dist', 'dist/viewer', { recursive: true });
  },
};

// A search, the status line and a hook with no engine all wait for start-up. So the CLI is bundled, and as
// CommonJS, whose compiled code can be kept. Rolldown splits it by what each command uses; esbuild would give each all
// that a package's index exports.
const cli = defineConfig({
  input: ['src/launch.ts', 'src/main.ts'],
  platform: 'node',
  external: [...Object.keys(manifest.dependencies), 'pg-native'],
  resolve: { conditionNames: ['@carryon/source', 'node', 'default'], mainFields: ['module', 'main'] },
  transform: { target: 'node20' },
  checks: { ineffectiveChunkOptimization: false },
  output: {
    dir: 'dist',
    format: 'cjs',
    cleanDir: true,
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    comments: { legal: true, annotation: false, jsdoc: false },
    // V8 stores a source at two bytes a character, and not one, as soon as it has a single character beyond Latin-1.
    charset: 'ascii',
  },
  plugins: [packaging, license({ thirdParty: { output: 'dist/LICENSES.txt' } })],
});

// One file, since each that is loaded costs a hook a millisecond.
const hook = defineConfig({
  input: 'src/hook/client.ts',
  platform: 'node',
  external: ['./launch.cjs'],
  transform: cli.transform,
  output: { file: 'dist/hook.cjs', format: 'cjs', comments: false },
});

export default [cli, hook];
