import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { ActedSession } from './acted-session.ts';

const REQUEST = `漢字${' and a long request'.repeat(5)} END`;

/** Of these texts only 漢 and 字 take two columns. */
const widest = (text: string) => Math.max(...text.split('\n').map((line) => line.replace(/[漢字]/g, '..').length));

it("fits the terminal's width, and cuts nothing for a pipe", () => {
  const scratch = new Scratch();
  const cwd = join(scratch.write(`${'漢字'.repeat(20)}/README`, ''), '..');
  const { id } = new ActedSession(scratch, { cwd }).ask(REQUEST).exit();
  new ActedSession(scratch, { cwd });
  const run = (line: string, env = {}) => scratch.carryon(line.split(' ').filter(Boolean), { cwd, env }).stdout;
  const terminal = (columns: number) => ({
    NODE_OPTIONS: `--import=data:text/javascript,process.stdout.columns=${columns}`,
  });

  for (const line of ['', '--help', 'status', 'sessions', 'handoff list --tree'])
    for (const columns of [40, 80]) {
      const width = widest(run(line, terminal(columns)));
      expect(width, `${line} in ${columns}`).toBeLessThanOrEqual(columns);
      expect(width, `${line} in ${columns}`).toBeGreaterThan(columns / 2);
    }
  expect(run('sessions', terminal(80))).toMatch(new RegExp(`^${id.slice(0, 8)}  .*…$`, 'm'));
  expect(run('sessions')).toMatch(new RegExp(`^${id}  .*${'漢字'.repeat(20)}  ${REQUEST}$`, 'm'));
}, 60_000);
