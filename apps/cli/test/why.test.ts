import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { workedRepository } from './worked-repository.ts';

it('names the session that wrote each line, after edits, a reformat, a rename and a rebase', () => {
  const scratch = new Scratch();
  const { lineOf } = workedRepository(scratch);
  const why = (target, ...flags) => scratch.json(['why', target, ...flags]);
  const authorOf = (text) => why(`lib/basket.js:${lineOf(text)}`).origins.map(({ sessionId }) => sessionId);
  expect(['function total', 'currency:', 'const TAX', 'Math.round', 'by hand'].map(authorOf)).toEqual([
    ['cart'],
    ['cart'],
    ['rate'],
    ['tax'],
    [],
  ]);

  const rounding = `lib/basket.js:${lineOf('Math.round')}`;
  const { stdout } = scratch.carryon(['why', rounding.slice(4)], { cwd: join(scratch.project, 'lib') });
  expect(stdout).toMatch(/session tax: wrote it \(Edit \w+\)\n.*: Add tax to the total\n.*: Rounding once, at the end/);
  expect(scratch.carryon(['timeline', rounding]).stdout).toBe(stdout);
  expect(scratch.carryon(['why', `lib/basket.js:${lineOf('by hand')}`]).stdout).toMatch(
    /cannot tell.*\ngit blames.*Upstream/,
  );
  expect(why(rounding, '--session', 'cart').origins).toEqual([]);
  expect(new Set(why('lib/basket.js').origins.map(({ sessionId }) => sessionId))).toEqual(
    new Set(['cart', 'tax', 'rate']),
  );

  expect(why(':/Add tax')).toMatchObject({
    commit: { subject: 'Add tax' },
    committer: { sessionId: 'tax' },
    origins: [{ sessionId: 'tax', file: 'src/cart.js' }, { sessionId: 'tax' }],
    unknown: 0,
  });

  // As an editor on Windows saves it, under a name that git has not heard of.
  const text = readFileSync(join(scratch.project, 'lib/basket.js'), 'utf8');
  const line = lineOf('Math.round');
  renameSync(
    scratch.write('lib/basket.js', `\ufeff${text.replaceAll('\n', '\r\n')}`),
    join(scratch.project, 'é [1].js'),
  );
  expect(why(`é [1].js:${line}`).origins).toMatchObject([{ sessionId: 'tax' }]);
});

it('says what is wrong with a target, and reads no file outside the project', () => {
  const scratch = new Scratch();
  scratch.write('a.js', 'one\n');
  scratch.write(join(scratch.root, 'outside.txt'), 'private words\n');
  const answers = ['a.js:2', 'a.js:0', 'b.js', 'b.js:1', '../outside.txt:1', '--output=x'].map((target) => {
    const { status, stdout, stderr } = scratch.carryon(['why', '--', target]);
    return `${status} ${stdout}${stderr}`;
  });
  expect(answers).toEqual(
    [
      /^2 .*no line 2/,
      /^2 .*names no line/,
      /^1 .*no file or commit/,
      /^1 .*not in this/,
      /^1 .*not in this/,
      /^1 .*no file/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});
