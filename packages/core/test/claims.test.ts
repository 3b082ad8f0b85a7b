import { describe, expect, it } from 'vitest';
import { fold, renderBaton } from '../src/index.ts';
import { edited, prompt, ran, read, reply, used } from './events.ts';

const batonOf = (events, cwd = '/shop') =>
  renderBaton({ state: fold([prompt('Make the refunds round to whole cents'), ...events.flat(2)]), cwd });
const under = (title, ...events) =>
  batonOf(events)
    .split('\n## ')
    .find((part) => part.startsWith(title)) ?? '';
const written = (path) => used('Write', { type: 'edit', paths: [path] });
const reading = () => Array.from({ length: 20 }, (_, index) => read(`/shop/r${index}.ts`));

describe('a run that proves nothing', () => {
  const failing = (command) => ran(command, 'error', 'a.py:4: KeyError\n1 failed');

  it.each([
    ['pytest', 'git stash && pytest; git stash pop', '4 passed'],
    ['npx tsc --noEmit', 'npx tsc --noEmit 2>&1 | grep -c "error TS"', '1'],
    ['npx tsc --noEmit', 'npx tsc --noEmit | wc -l', '14'],
    ['npx tsc --noEmit', 'npx tsc --noEmit | grep cart.ts | head', ''],
    ['pytest', 'pytest --collect-only -q', '1 test collected'],
    ['pytest', 'pytest --help', 'usage: pytest'],
    ['pytest a.py::vat', 'pytest --deselect a.py::vat', '3 passed, 1 deselected'],
    ['npm run e2e', 'npm run e2e -- --list', 'Total: 1 test'],
    ['cargo test', 'cargo test --no-run', 'Finished'],
    ['./deploy.sh staging', './deploy.sh staging --dry-run', 'Would upload 14 files'],
  ])('leaves the failure of %j open: %j', (failed, command, output) => {
    expect(under('The live problem', failing(failed), ran(command, 'ok', output))).toContain('KeyError');
  });

  it.each([
    ['npx tsc', 'npx tsc | grep error | wc -l', '0'],
    ['npm test', 'npm test > log; echo "exit: $?"', 'exit: 0'],
    ['pytest', 'git stash && git pull && git stash pop && pytest', '4 passed'],
    ['pytest', 'git stash; pytest', 'No local changes to save\n4 passed'],
    ['pytest', 'pytest -n 4', '4 passed'],
    ['pytest --collect-only', 'pytest --collect-only', '4 tests collected'],
  ])('is not one that ends the failure of %j: %j', (failed, command, output) => {
    expect(batonOf([failing(failed), ran(command, 'ok', output)])).not.toMatch(/live problem|last FAILED/);
  });

  it('is any run while the work is stashed, until it is back or new work begins', () => {
    const passing = () => ran('pytest', 'ok', '4 passed');
    const stashed = [failing('pytest'), ran('git stash -u', 'ok'), passing()].flat();
    expect(under('The live problem', stashed, ran('git stash pop', 'ok'))).toContain('Tests last FAILED');
    expect(under('Checks', stashed, ran('git stash pop', 'ok'), passing())).toContain('Tests last passed');
    expect(under('Checks', stashed, edited('/shop/a.py'), passing())).toContain('Tests last passed');
    expect(under('Checks', passing(), ran('git stash', 'ok'), failing('pytest'))).toContain('Tests last passed');
  });

  it('is not one that prints its own status', () => {
    const echoed = ran('npm test > log 2>&1; echo "exit: $?"; npx tsc; echo "exit: $?"', 'ok', 'exit: 1\nexit: 0');
    expect(under('The live problem', echoed)).toContain('Tests last FAILED: npm test');
  });
});

describe('what is already done', () => {
  const QUIET = 'git add -A && git commit -qm "Nine"; git log --oneline -1';

  it.each([
    [QUIET, 'prettier found problems\n1a2b3c4 Three'],
    ['git commit -qm "Nine" && git tag v9; git status -s', 'prettier found problems'],
    ['gh pr create --fill 2>&1 | tail -3', 'pull request create failed: GraphQL: No commits'],
    ['gh pr create --fill 2>&1 | tail -3', 'a pull request for branch "a" already exists:\nhttps://forge.test/pull/1'],
    ['git tag v1.0.0 || true', "fatal: tag 'v1.0.0' already exists"],
    ['git push -n origin main', '1a2b3c4..5d6e7f8  main -> main'],
    ['alembic upgrade head --sql > out.sql', ''],
  ])('is not %j, which printed %j', (command, output) => {
    expect(under('Already done', ran(command, 'ok', output))).toBe('');
  });

  it.each([
    [QUIET, '1a2b3c4 (HEAD -> main) Nine', 'git commit'],
    ['git commit -n -m x | tail -1', '1 file changed', 'git commit'],
    ['git tag v1; git log --oneline', '1a2b3c4 Mend the error in refunds', 'git tag v1'],
    ['gh pr create --fill | tail -3', 'https://forge.test/pull/1', 'gh pr create'],
  ])('is %j, which printed %j', (command, output, operation) => {
    expect(under('Already done', ran(command, 'ok', output))).toContain(operation);
  });

  it('is not a request that was only answered', () => {
    const asked = [prompt('Add the fee column to the payments'), edited('/shop/a.ts'), reply('I could not finish.')];
    const baton = batonOf([reply('Done.'), asked, prompt('Meanwhile mend the heading of the manual')]);
    expect(baton).toContain('- Answered: <user-typed>Add the fee column');
    expect(baton).not.toMatch(/finished/i);
  });
});

describe('what is left to commit', () => {
  const commit = (name) => [edited(`/shop/${name}`), ran(`git commit -am ${name}`, 'ok')].flat();
  const sorted = (...events) =>
    ['Files edited', 'Edited earlier'].map((title) => under(title, ...events).match(/\w+\.ts/g) ?? []);

  it('has what a hook refused', () => {
    const refused = ran('git commit -qam x; git log --oneline -1', 'ok', 'found problems\n1a2b3c4 Three');
    expect(sorted(edited('/shop/a.ts'), refused)).toEqual([['a.ts'], []]);
  });

  it('has a new file until it has been added', () => {
    const created = [written('/shop/new.ts'), edited('/shop/new.ts')];
    expect(sorted(created, commit('a.ts'))).toEqual([['new.ts'], ['a.ts']]);
    expect(sorted(created, ran('git add -u && git commit -m x', 'ok'))).toEqual([['new.ts'], []]);
    expect(sorted(created, ran('git add -A && git commit -m x', 'ok'))).toEqual([[], ['new.ts']]);
  });

  it.each([
    ['git reset --soft HEAD~1', ['b.ts'], ['a.ts']],
    ['git reset HEAD^^', ['b.ts', 'a.ts'], []],
    ['git reset --soft HEAD~1 && git commit -m again', [], ['b.ts', 'a.ts']],
    ['git reset --soft 1a2b3c4', [], []],
    ['git reset HEAD', [], ['b.ts', 'a.ts']],
  ])('after two commits and %j is %j', (command, left, committed) => {
    expect(sorted(commit('a.ts'), commit('b.ts'), ran(command, 'ok'))).toEqual([left, committed]);
  });

  it('has the files of a conflict, which stays the live problem until the rebase ends', () => {
    const rebase = ran('git rebase main', 'error', 'CONFLICT (content): Merge conflict in a.ts');
    const events = [commit('a.ts'), commit('b.ts'), rebase, ...reading()];
    expect(sorted(...events)).toEqual([['a.ts'], []]);
    expect(under('The live problem', ...events)).toContain('Merge conflict in a.ts');
    expect(sorted(...events, ran('git rebase --abort', 'ok'))).toEqual([[], ['b.ts', 'a.ts']]);
  });
});

it('makes up no path from the end of a folder that has spaces', () => {
  const cwd = '/home/mön café shop';
  const said = reply(`See ${cwd}/new.js, ${cwd}/src/tax.js and ${cwd}/my docs/plan.md`);
  const baton = batonOf([written(`${cwd}/new.js`), read(`${cwd}/my docs/plan.md`), said], cwd);
  const files = baton.split('\n## ').find((part) => part.startsWith('Other files'));
  expect(files?.match(/^- .*/gm)?.sort()).toEqual(['- my docs/plan.md', '- src/tax.js']);
});
