import { statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { fingerprint } from '../src/features/autopilot/repository.ts';
import { dirtyPaths, openRepository } from '../src/snapshot/repository.ts';
import { locate } from '../src/system/locate.ts';

function repository() {
  const scratch = new Scratch().enter();
  scratch.write('app.ts', 'one\n');
  return scratch.initRepository();
}

it("never writes the user's index, even when it is out of date", async () => {
  const scratch = repository();
  const [index, before] = [join(scratch.project, '.git/index'), await fingerprint(scratch.project)];
  const { ino } = statSync(index);
  utimesSync(join(scratch.project, 'app.ts'), 1000, 1000);
  expect([await fingerprint(scratch.project), await dirtyPaths(scratch.project)]).toEqual([before, []]);
  expect(statSync(index).ino).toBe(ino);
  scratch.write('app.ts', 'two\n');
  expect(await fingerprint(scratch.project)).not.toBe(before);
});

it("keeps projects apart when it is run from one of git's hooks", async () => {
  const [hooked, other] = [repository(), repository()];
  const before = await locate(other.project);
  vi.stubEnv('GIT_DIR', join(hooked.project, '.git'));
  expect(await locate(other.project)).toEqual(before);
});

it.for(['files', 'reftable'])('sees a revert under way, with refs in %s', async (format, { skip }) => {
  const path = process.env.PATH;
  const scratch = new Scratch();
  Object.assign(scratch.env, { PATH: path, GIT_DEFAULT_REF_FORMAT: format });
  scratch.enter().write('app.ts', 'one\n');
  scratch.initRepository();
  skip(format === 'reftable' && scratch.git('rev-parse', '--show-ref-format') !== format, 'git is older than 2.45');
  expect((await openRepository(scratch.project)).underWay).toBeUndefined();
  scratch.git('revert', '--no-commit', 'HEAD');
  expect((await openRepository(scratch.project)).underWay).toBe('revert');
});
