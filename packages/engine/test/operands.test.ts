import { expect, it } from 'vitest';
import { changedOperands } from '../src/snapshot/operands.ts';

it.each([
  ['cat a.txt < b.txt > "c d.txt"', ['/p/c d.txt']],
  ['cd sub && cp a b\ngit add ../c; grep x d | tee e', ['/p/sub/b', '/p/c', '/p/sub/e']],
  ["cat > a.sh <<'END'\nrm b\nEND", ['/p/a.sh']],
  ['rm *.log', []],
  ['echo ${', []],
])('finds what %j changes', (command, paths) => {
  expect(changedOperands(command, '/p')).toEqual(paths);
});
