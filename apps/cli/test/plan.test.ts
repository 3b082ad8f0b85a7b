import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { scriptTracker } from '../../../test-support/tracker.ts';

it("keeps a team plan's revisions, checklist, notes and index in the checkout, and its reasoning outside", () => {
  const scratch = new Scratch().initRepository();
  const plan = (...args) => scratch.json(['plan', ...args]);
  const read = (path) => readFileSync(join(scratch.project, '.carryon/plans', path), 'utf8');
  plan('new', 'Move | house', '--scope', 'team', '--body', 'By van\n\n- [ ] Pack', '--step', 'Drive');
  const first = read('move-house/plan-v1.md');
  plan('update', '--done', 'pack', '--start', '2', '--reasoning', 'Boxes were cheap');
  expect(read('move-house/checklist.md')).toContain('- [x] Pack\n- [~] Drive');
  plan('pause', '--note', 'Waiting for keys');
  expect(read('README.md')).toMatch(/## Active\n.*Move \\\| house.* paused \| 1\/2 .*## Completed\n\nNone/s);

  plan('revise', '--why', 'No van', '--body', 'By rail\n\n- [ ] Book', '--drop', 'Drive');
  expect(read('move-house/plan-v1.md')).toBe(first);
  expect(scratch.carryon(['plan', 'show']).stdout).toMatch(
    /2\. \[ \] Book.*for keys.*Revision 2 of 2: No van\n\nBy rail/s,
  );
  expect(plan('show', '--revision', '1').revision.text).toContain('By van');
  expect(plan('show', '--log').log).toMatchObject([{ text: 'Boxes were cheap' }]);
  scratch.git('add', '-A');
  expect(scratch.git('diff', '--cached')).not.toContain('cheap');

  plan('update', '--add', 'Unpack');
  expect(scratch.carryon(['plan', 'complete']).stdout).toContain('Left open: 2. Book\nLeft open: 3. Unpack');
  expect(read('README.md')).toMatch(/## Active\n\nNone.*## Completed\n.*completed/s);
  expect(scratch.carryon(['plan', 'update', 'move', '--done', '2']).stderr).toContain('is completed');
  expect(scratch.carryon(['show', 'team:move-house']).stdout).toContain('By rail');
});

it("gives an older glab a work item's URL in the form that it knows", () => {
  const scratch = new Scratch();
  scriptTracker(scratch, 'glab', { title: 'Move house', body: '' });
  const { plan } = scratch.json(['plan', 'new', '--issue', 'https://gitlab.com/shop/-/work_items/12']);
  expect(plan.title).toBe('Move house');
});

describe.each(['gh', 'glab'])('with a scripted %s', (name) => {
  it('makes a plan of an issue, and posts its progress only with consent', () => {
    const scratch = new Scratch();
    const [theirs, mine] = [madeUpToken(), madeUpToken()];
    const body = `Use ${theirs}\r\n\r\n- [ ] Pack\r\n- [ ] Drive\r\n`;
    const issue = scriptTracker(scratch, name, { title: 'Move house', body });
    expect(scratch.json(['plan', 'new', '--issue', '#12']).plan).toMatchObject({ title: 'Move house', issue: '12' });
    scratch.json(['plan', 'update', '--done', '1', '--start', '2', '--add', `Return ${mine}`]);

    const post = ['plan', 'post', '--message', '/close\n$(id)'];
    expect(scratch.json([...post, '--dry-run'])).toMatchObject({ ticked: ['Pack'], posted: false });
    expect([scratch.carryon(post).status, issue()]).toMatchObject([2, { body, comments: [] }]);
    scratch.json([...post, '--yes']);
    const added = '- [ ] Return {{GITHUB_TOKEN_MASKED}}';
    expect(issue()).toMatchObject({
      body: `${body.replace('[ ] Pack', '[x] Pack')}${added}\r\n`,
      comments: [
        `**Move house**: active, 1/3 steps done.\n\n\\/close\n$(id)\n\n- [x] Pack\n- [ ] Drive (in progress)\n${added}`,
      ],
    });
    expect(scratch.json([...post, '--dry-run'])).toMatchObject({ ticked: [], added: [] });
  });

  it('lists assigned issues at a start, and names what goes wrong', () => {
    const scratch = new Scratch();
    scriptTracker(scratch, name, { title: 'Move house', body: '' });
    const start = { hook_event_name: 'SessionStart', session_id: 's', transcript_path: '', cwd: scratch.project };
    const hook = () => scratch.carryon(['hook', 'claude'], { input: JSON.stringify(start) }).stdout;
    expect(hook()).toContain('- #12: Move house');
    expect(scratch.carryon(['plan', 'new', '--issue', '13']).stderr).toContain('no such issue');
    expect(scratch.carryon(['plan', 'new', 'Title', '--issue=--web']).status).toBe(2);
    const elsewhere = scratch.carryon(['plan', 'new', '--issue', 'https://other.example/a/b/issues/12']);
    expect(elsewhere.stderr).toContain('No remote of this repository is on other.example');
    scratch.write(`../tracker/${name}`, '#!/bin/sh\necho "not signed in" >&2; exit 4');
    expect(JSON.parse(hook())).toEqual({ systemMessage: expect.stringContaining('not signed in') });
  });
});
