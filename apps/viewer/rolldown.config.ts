import { cpSync } from 'node:fs';
import { defineConfig } from 'rolldown';
import license from 'rollup-plugin-license';

export default defineConfig({
  input: { page: 'src/page/main.tsx' },
  platform: 'browser',
  // The Markdown parser's browser build decodes entities through innerHTML, which the page's policy forbids.
  resolve: { conditionNames: ['@carryon/source', 'worker', 'browser', 'default'] },
  transform: { target: 'es2022', define: { 'process.env.NODE_ENV': '"production"' } },
  checks: { moduleLevelDirective: false },
  output: { dir: 'dist', cleanDir: true, minify: true },
  plugins: [
    license({ thirdParty: { output: 'dist/LICENSES.txt' } }),
    { name: 'style', writeBundle: () => cpSync('src/page/style.css', 'dist/style.css') },
  ],
});
