import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';

it('search says what it searched for, what the answer was, and why to doubt it', () => {
  const scratch = new Scratch();
  const file_path = scratch.write('pay.ts', 'return sum;\n');
  scratch.initRepository();
  new Transcript(undefined, { cwd: scratch.project })
    .user('Round the reimbursements')
    .tool('Edit', { file_path, old_string: 'return sum;', new_string: 'return round(sum);' }, 'ok')
    .reply('They are rounded to cents now.')
    .save(join(scratch.claudeDir, 'projects/p/s.jsonl'));
  scratch.carryon(['ingest']);
  const [{ id }] = scratch.json(['search', 'reimbursements']).hits;
  expect(scratch.carryon(['reject', id]).status).toBe(2);
  scratch.json(['reject', id, 'It loses a cent']);

  const { stdout } = scratch.carryon(['search', 'reimbursments', '--kind', 'prompt']);
  expect(stdout.split('\n').map((line) => line.trim())).toEqual([
    'Searched for reimbursements for "reimbursments".',
    '',
    expect.stringContaining(id),
    'Round the reimbursements',
    expect.stringMatching(/^Answer \(\w+\): They are rounded to cents now\.$/),
    'REJECTED by the user: It loses a cent',
    'Since then: pay.ts no longer has this edit',
    '',
  ]);
  expect(scratch.carryon(['timeline']).stdout).toContain(`REJECTED by the user (${id}): It loses a cent`);
  expect(scratch.carryon(['search', 'reimbursements', '--limit', '1']).stdout).toContain('--page 2 has more');
});
