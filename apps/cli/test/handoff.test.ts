import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { treeOf } from '../../../test-support/tree.ts';
import { ActedSession } from './acted-session.ts';

const GOAL = 'Add rate limiting to the API, and never touch billing';
const LIMITER = '/** Limits requests per user. */\nexport class Limiter { allow() {} }\n';

function project(files: Record<string, string> = { 'app.ts': 'export const app = 1;\n' }) {
  const scratch = new Scratch();
  for (const [path, content] of Object.entries(files)) scratch.write(path, content);
  return scratch.initRepository();
}

const shown = (scratch: Scratch, id: string) => scratch.json(['handoff', 'show', id]).handoff;
const patched = (scratch: Scratch, id: string) =>
  shown(scratch, id)
    .snapshot?.patch?.files.map(({ path }) => path)
    .sort();
const baton = (scratch: Scratch, id: string, cwd?: string) =>
  scratch.carryon(['replay', '--session', id, '--print'], { cwd }).stdout;

it('promises a handoff to the next session only where that will get it', () => {
  const scratch = project();
  const said = (id) => scratch.carryon(['handoff', '--session', id]).stdout;
  const path = new Transcript('before', { cwd: scratch.project }).user(GOAL).save(join(scratch.root, 'before.jsonl'));
  scratch.json(['ingest', path]);
  expect(said('before')).toContain('type /carryon:replay before in one');

  const first = new ActedSession(scratch);
  expect(first.baton).not.toContain(GOAL);
  first.ask(GOAL).write('a.ts', 'one\n').exit();
  expect(said(first.id)).toContain('The next session here gets all of it');
  const second = new ActedSession(scratch).ask('Go on').exit();
  expect(second.baton).toContain(GOAL);
  expect(said(first.id)).toContain('No new session gets it by itself');
});

describe('a snapshot', () => {
  it("holds what the session's tools and commands changed, and none of the user's own changes", () => {
    const scratch = project({ 'run.sh': 'true\n', 'old/a.txt': 'a', 'a.log': 'a', 'mine.txt': 'a', 'old.txt': 'a' });
    scratch.write('before.txt', 'mine');
    rmSync(join(scratch.project, 'old.txt'));
    const session = new ActedSession(scratch).ask(GOAL).write('src/limiter.ts', LIMITER);
    session.run('chmod +x run.sh && rm -r old a.log && ln -s run.sh start && cat before.txt');
    session.run(`node -e "fs.writeFileSync('made' + '.txt', '')"`);
    scratch.write('run.sh', 'edited by both\n');
    scratch.write('mine.txt', 'edited meanwhile');
    session.read('mine.txt').run('true').carryon('handoff');
    const touched = ['a.log', 'made.txt', 'old/a.txt', 'run.sh', 'src/limiter.ts', 'start'];
    expect(patched(scratch, session.id)).toEqual(touched);

    session.carryon('handoff', '--file', 'mine.txt');
    expect(patched(scratch, session.exit().id)).toEqual([...touched, 'mine.txt'].sort());
    expect(session.carryon('handoff', '--file', '../home/.gitconfig').status).toBe(2);
  });

  it('is refreshed around the notes while the session lasts, and never afterwards', () => {
    const scratch = project();
    const session = new ActedSession(scratch).ask(GOAL).write('a.ts', 'one\n');
    session.carryon('handoff', '--next', 'Wire it in', '--resume-with', 'the tdd skill');
    session.write('b.ts', 'two\n').exit();
    const left = treeOf(scratch.project);
    scratch.git('clean', '-f');

    expect(new ActedSession(scratch).baton).toMatch(/2 files are NOT in this tree.*Next step: Wire it in.*tdd skill/s);
    scratch.json(['handoff', '--session', session.id, '--avoid', 'Use Redis']);
    session.hook('SessionStart', { source: 'resume' });
    expect(scratch.json(['replay', session.id, '--apply', '--yes']).patch.state).toBe('applied');
    expect(treeOf(scratch.project)).toEqual(left);
  });

  it.each([
    ['is taken after a crash if the tree is as it was left', false, ['a.ts']],
    ['is not taken after a crash if the tree has moved on', true, undefined],
  ])('%s', async (_, movesOn, expected) => {
    const scratch = project();
    const harness = spawn('sleep', ['60']);
    const session = new ActedSession(scratch, { env: { CLAUDE_PID: String(harness.pid) } });
    session.ask(GOAL).write('a.ts', 'one\n').hook('Stop');
    harness.kill('SIGKILL');
    await once(harness, 'exit');
    if (movesOn) scratch.write('a.ts', 'later\n');
    expect(new ActedSession(scratch).baton.includes('Changed: a.ts')).toBe(movesOn);
    expect(patched(scratch, session.id)).toEqual(expected);
  });

  it.each<[string, (scratch: Scratch) => unknown, object, boolean]>([
    ['outside git', () => {}, {}, false],
    ['before the first commit', (scratch) => scratch.git('init'), { branch: 'main' }, true],
    [
      'on a detached HEAD',
      (scratch) => scratch.initRepository().git('checkout', '--detach'),
      { head: expect.any(String) },
      true,
    ],
    [
      'in a merge with conflicts',
      (scratch) => {
        for (const branch of ['left', 'right']) {
          scratch.git('init');
          scratch.git('checkout', '--orphan', branch);
          scratch.write('a.ts', branch);
          scratch.initRepository();
        }
        expect(() => scratch.git('merge', '--allow-unrelated-histories', 'left')).toThrow();
      },
      { branch: 'right', head: expect.any(String), underWay: 'merge' },
      true,
    ],
  ])('works %s', (_, prepare, facts, hasPatch) => {
    const scratch = new Scratch();
    prepare(scratch);
    const { id } = new ActedSession(scratch).ask(GOAL).write('a.ts', LIMITER).exit();
    const { branch, head, underWay } = shown(scratch, id).snapshot;
    expect({ branch, head, underWay }).toEqual(facts);
    scratch.write('a.ts', 'other');
    expect(baton(scratch, id)).toContain('Changed: a.ts');
    expect(patched(scratch, id)).toEqual(hasPatch ? ['a.ts'] : undefined);
  });

  it('works where git is not installed', () => {
    const scratch = project();
    const session = new ActedSession(scratch, { env: { PATH: scratch.home } }).ask(GOAL).write('a.ts', LIMITER);
    expect(session.carryon('handoff', '--share').status).toBe(0);
    expect(session.carryon('replay', session.id, '--print').stdout).toContain('a.ts (TypeScript)');
  });
});

describe('a replay', () => {
  it('says what has changed since, and --print changes nothing', () => {
    const scratch = project({ 'app.ts': 'export const app = 1;\n', 'util.py': 'def f(): pass\n' });
    const session = new ActedSession(scratch).ask(GOAL).read('app.ts').read('util.py').write('limiter.ts', LIMITER);
    const { id } = session.exit();
    expect(baton(scratch, id)).toContain(
      '## Since the handoff\n- Its uncommitted changes to 1 file are in this tree.\n\n',
    );

    scratch.git('checkout', '-b', 'other');
    scratch.git('rm', 'util.py');
    scratch.git('commit', '-m', 'Drop the helpers');
    scratch.write('app.ts', 'export const app = 2;\n');
    const [stored, tree] = [scratch.json(['show', id]).handoff.snapshot, treeOf(scratch.project, { times: true })];
    const text = baton(scratch, id);
    expect(text).toContain('The branch was main; now it is other.');
    expect(text).toMatch(/HEAD has moved from \w{8} to \w{8}, with 1 new commit: \w+ Drop the helpers/);
    expect(text).toContain('- Missing: util.py\n- Changed: app.ts');
    expect(text).toContain(
      '## Working set\n- limiter.ts (TypeScript) · Limits requests per user. · Limiter, allow()\n' +
        '- util.py (Python, now missing) · 1 line\n- app.ts (TypeScript, changed since) · 1 line\n',
    );
    expect([scratch.json(['show', id]).handoff.snapshot, treeOf(scratch.project, { times: true })]).toEqual([
      stored,
      tree,
    ]);
    expect(scratch.json(['status']).receipts).toEqual([]);
  });

  it('applies a patch only with consent, and leaves the tree alone on a conflict', () => {
    const scratch = project();
    const { id } = new ActedSession(scratch).ask(GOAL).write('app.ts', 'ours\n').write('new.ts', 'new\n').exit();
    const clone = join(scratch.root, 'clone');
    scratch.git('clone', '.', clone);
    const apply = (...args: string[]) => scratch.carryon(['replay', id, '--apply', ...args], { cwd: clone });
    expect(baton(scratch, id, clone)).toContain(`Only if the user agrees: carryon replay ${id} --apply --yes`);

    const clean = treeOf(clone);
    expect(apply()).toMatchObject({ status: 2, stderr: expect.stringContaining('Add --yes') });
    expect(treeOf(clone)).toEqual(clean);

    scratch.write(join(clone, 'app.ts'), 'theirs\n');
    const edited = treeOf(clone);
    expect(baton(scratch, id, clone)).toContain('conflict with this tree in app.ts');
    expect(apply('--yes')).toMatchObject({ status: 1, stdout: expect.stringContaining('conflicts with:\n  app.ts') });
    expect(treeOf(clone)).toEqual(edited);

    expect(scratch.carryon(['replay', id, '--apply', '--yes'], { cwd: scratch.home }).stderr).toContain(
      'another project',
    );
  });

  it('keeps 50 files in the working set, and describes ten within the budget', () => {
    const scratch = project();
    const session = new ActedSession(scratch).ask(GOAL);
    for (let index = 0; index < 60; index++) session.write(`f${index}.ts`, `export function f${index}() {}\n`);
    const { id } = session.exit();
    const lines = scratch.carryon(['handoff', 'show', id]).stdout.match(/^- f\d+\.ts \(TypeScript\).*f\d+\(\)/gm);
    expect([lines.length, lines[0]]).toEqual([50, expect.stringContaining('f59')]);
    expect(baton(scratch, id).match(/\(TypeScript\)/g)).toHaveLength(10);

    scratch.json(['config', 'set', 'baton.bytes', '1500']);
    scratch.git('clean', '-f');
    const small = scratch.json(['replay', id, '--print']);
    expect(small.bytes).toBeLessThanOrEqual(1500);
    expect(small.text).toMatch(new RegExp(`--apply --yes.*${GOAL}`, 's'));
  });

  it('follows the chain, and still works by id once a handoff has expired', () => {
    const scratch = project();
    const first = new ActedSession(scratch).ask(GOAL).write('a.ts', 'one\n');
    first.carryon('handoff');
    first.exit();
    const second = new ActedSession(scratch).ask('Now add the tests for it').write('b.ts', 'two\n').exit();
    scratch.json(['config', 'set', 'handoff.retentionHours', '1e-9']);
    const third = new ActedSession(scratch);
    expect(third.baton).toBe('');
    const replayed = third.hook('UserPromptSubmit', { prompt: `/carryon:replay ${second.id.slice(0, 8)}` });
    expect(replayed).toContain(`Handoff 2 in a chain, after session ${first.id}`);
    third.ask('Finish the remaining work please').exit();

    expect(baton(scratch, first.id)).toContain(`Already taken up by session ${second.id}`);
    expect(patched(scratch, third.id)).toEqual(['a.ts', 'b.ts']);
    expect(scratch.carryon(['handoff', 'list', '--tree']).stdout).toMatch(
      new RegExp(`\n${first.id} .*request, expired.*\n└ ${second.id} .*\n  └ ${third.id} `),
    );
    expect(scratch.carryon(['handoff', 'export']).stdout).toMatch(
      new RegExp(`^---\n.*predecessor: ${second.id}\n`, 's'),
    );
    expect(scratch.git('status', '--porcelain')).toBe('?? a.ts\n?? b.ts');
  });
});
