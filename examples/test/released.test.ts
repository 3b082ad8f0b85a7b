import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { presentExports, released } from '../../test-support/released-names.ts';
import { Scratch } from '../../test-support/scratch.ts';

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

// `npm run typecheck` compiles it against the sources, and `npm run test:install` against the packed declarations.
it('runs a program that was written against the first release, on the built packages', async () => {
  const { project, env } = new Scratch();
  const argv = [fromRoot('node_modules/tsx/dist/cli.mjs'), fromRoot('test-support/released-program/main.ts')];
  const { stdout } = await promisify(execFile)(process.execPath, argv, { cwd: project, env });
  expect(stdout).toBe('It all works.\n');
});

it.each(released('exports'))('exports every name that %s did', (_, entries) => {
  const kept = Object.entries(entries).map(([entry, names]) => [entry, expect.arrayContaining(names)]);
  expect(presentExports()).toMatchObject(Object.fromEntries(kept));
});
