import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { parseRulePack } from '../src/packs/index.ts';

const readme = readFileSync(new URL('../README.md', import.meta.url), 'utf8');
const exampleIn = (language: string) => readme.split(`\`\`\`${language}`)[1]?.split('```')[0] ?? '';

test('the example in the README prints what it says, in a sandbox with no globals but the language', async () => {
  const example = exampleIn('js');
  const { outputFiles } = await build({
    stdin: { contents: example, resolveDir: fileURLToPath(new URL('..', import.meta.url)) },
    bundle: true,
    platform: 'neutral',
    format: 'iife',
    conditions: ['@carryon/source'],
    write: false,
  });
  const bundle = outputFiles[0]?.text ?? '';
  const printed: string[] = [];
  const console = { log: (value: unknown) => printed.push(String(value)) };
  runInNewContext(bundle, { console }, { contextCodeGeneration: { strings: false, wasm: false } });

  expect(printed).toEqual(Array.from(example.matchAll(/; \/\/ (.+)/g), ([, expected]) => expected));
  expect(bundle.length).toBeLessThan(250_000);
});

test('the rule pack in the README is valid', () => {
  expect(parseRulePack(exampleIn('yaml'), 'README.md')).toHaveLength(1);
});
