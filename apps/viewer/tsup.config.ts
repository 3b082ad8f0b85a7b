import { defineConfig } from 'tsup';

export default defineConfig({
  entry: { page: 'src/page/main.tsx', style: 'src/page/style.css' },
  format: 'esm',
  platform: 'browser',
  target: 'es2022',
  clean: true,
  minify: true,
  noExternal: [/./],
  env: { NODE_ENV: 'production' },
  esbuildOptions(options) {
    // The Markdown parser's browser build decodes entities through innerHTML, which the page's policy forbids.
    options.conditions = ['@carryon/source', 'worker'];
  },
});
