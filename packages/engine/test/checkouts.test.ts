import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { localCheckouts } from '../src/features/recall/checkout.ts';

it("gives the times of a file's last two commits, and looks no further back than it is asked to", async () => {
  const scratch = new Scratch();
  const git = (args, date = '') =>
    execFileSync('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], {
      cwd: scratch.project,
      env: { ...scratch.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
    });
  const days = ['2026-01-01T00:00:00Z', '2026-02-01T00:00:00Z', '2026-03-01T00:00:00Z'];
  git(['init']);
  for (const day of days) {
    scratch.write('pay.ts', day);
    git(['add', 'pay.ts']);
    git(['commit', '-m', 'Change'], day);
  }
  const checkouts = localCheckouts();
  const since = (day) => checkouts.commitTimes(scratch.project, 'pay.ts', new Date(day));
  expect(await since('2025-12-01')).toEqual([days[2], days[1]].map(Date.parse));
  expect(await since('2026-02-15')).toEqual([Date.parse(days[2])]);
});
