import { cpSync } from 'node:fs';
import { defineConfig } from 'tsup';

// Bundled, because loading the same code from node_modules takes three times as long, and a hook pays that per event.
export default defineConfig({
  entry: { main: 'src/main.ts', worker: 'src/worker.ts' },
  format: 'esm',
  target: 'node20',
  clean: true,
  shims: true,
  removeNodeProtocol: false,
  // For the CommonJS libraries in the bundle, which require Node's own modules.
  banner: {
    js: "import { createRequire as nodeRequire } from 'node:module'; const require = nodeRequire(import.meta.url);",
  },
  esbuildOptions(options) {
    options.conditions = ['@carryon/source'];
    options.mainFields = ['module', 'main'];
  },
  async onSuccess() {
    cpSync('../../packages/adapter-claude/plugin', 'dist/plugins/claude', { recursive: true });
    cpSync('../viewer/dist', 'dist/viewer', { recursive: true });
    cpSync('../../packages/adapter-omp/dist/plugin', 'dist/plugins/omp', { recursive: true });
  },
});
