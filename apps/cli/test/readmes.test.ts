import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { examplesIn } from '../../../test-support/readme.ts';
import { Scratch } from '../../../test-support/scratch.ts';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const PACKAGES = readdirSync(join(ROOT, 'packages'));
const read = (name, file) => readFileSync(join(ROOT, 'packages', name, file), 'utf8');
const named = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);

// Each example runs under plain Node against the built package. The backends' own tests run theirs.
it.each(PACKAGES.filter((name) => !name.startsWith('backend-')))("runs the examples in %s's README", (name) => {
  const examples = examplesIn(read(name, 'README.md'));
  expect(examples).not.toEqual([]);
  for (const { code, promised } of examples) {
    const scratch = new Scratch();
    symlinkSync(join(ROOT, 'node_modules'), join(scratch.project, 'node_modules'), 'junction');
    const options = { cwd: scratch.project, env: scratch.env, encoding: 'utf8' };
    const { stdout, stderr } = spawnSync(process.execPath, [scratch.write('example.mjs', code)], options);
    expect([stderr, promised.length > 0]).toEqual(['', true]);
    for (const text of promised) expect(stdout).toContain(text);
  }
});

// npm would look for any other in the registry, where there is none.
it.each(PACKAGES)("has %s's README pack all that its examples need", (name) => {
  const readme = read(name, 'README.md');
  const packed = named(/npm pack.*?\ncd /s.exec(readme)[0], /-w packages\/([\w-]+)/g);
  const imported = examplesIn(readme).map(({ code }) => code);
  const depended = packed.flatMap((each) => Object.keys(JSON.parse(read(each, 'package.json')).dependencies ?? {}));
  const needed = named([...imported, ...depended].join(), /@carryon\/([\w-]+)/g);
  expect(new Set(packed)).toEqual(new Set([name, ...needed]));
});
