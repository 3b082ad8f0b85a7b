import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

// Each example runs under plain Node against the built package. A comment after `console.log` is part of its output.
it.each([
  'core',
  'gauge',
  'autopilot',
  'engine',
  'adapter-kit',
  'adapter-claude',
  'adapter-codex',
  'adapter-gemini',
  'adapter-opencode',
  'adapter-omp',
  'testkit',
  'importers',
])("runs the example in %s's README", (name) => {
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'packages', name, 'README.md'), 'utf8'));
  const scratch = new Scratch();
  symlinkSync(join(ROOT, 'node_modules'), join(scratch.project, 'node_modules'), 'junction');
  const options = { cwd: scratch.project, env: scratch.env, encoding: 'utf8' };
  const { stdout, stderr } = spawnSync(process.execPath, [scratch.write('example.mjs', example)], options);
  const promised = [...example.matchAll(/console\.log\(.*; \/\/ (.+)/g)].map(([, text]) => text);
  expect([stderr, promised.length > 0]).toEqual(['', true]);
  for (const text of promised) expect(stdout).toContain(text);
});
