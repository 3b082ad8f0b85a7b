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

it('takes a pasted line that begins with dashes for text, and says where else to look if all is weak', () => {
  const scratch = new Scratch();
  const FAILURE = '--- FAIL: TestRefund (0.01s)';
  new Transcript(undefined, { cwd: scratch.project })
    .user('Run the tests')
    .tool('Bash', { command: 'go test' }, FAILURE)
    .save(join(scratch.claudeDir, 'projects/p/s.jsonl'));
  scratch.carryon(['ingest']);
  expect(scratch.json(['search', FAILURE, '--limit', '1']).hits).toMatchObject([{ snippet: FAILURE }]);
  for (const command of ['search', 'fixes', 'how']) {
    expect(scratch.carryon([command, '-rw-r--r-- 1 root']).status).toBe(0);
    expect(scratch.carryon([command, 'push', '--force'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`${command} -- --force`),
    });
  }
  expect(scratch.carryon(['search', 'run quarterly zeppelin maintenance']).stdout).toMatch(/weak.*Add --all/s);
});
