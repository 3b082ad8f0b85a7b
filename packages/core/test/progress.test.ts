import { describe, expect, it } from 'vitest';
import { fold, inherit, renderBaton } from '../src/index.ts';
import { edited, event, prompt, ran, read, reply, used } from './events.ts';

const TASK = 'Make the importer survive a truncated file';
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const batonOf = (events, options) => renderBaton({ state: fold(events.flat(2)), cwd: '/shop' }, options);
/** The text under the heading that starts with `title`, or an empty string. */
const under = (title, events, options) =>
  batonOf(events, options)
    .split('\n## ')
    .find((part) => part.startsWith(title)) ?? '';
const finished = (index) => [
  prompt(`Rename the helper number ${index} in the reader`),
  ...edited(`/shop/h${index}.ts`),
  reply(`Renamed helper ${index}. ${'It is tidy now. '.repeat(12)}`),
];
const reading = (count) => many(count, (index) => [reply('Let me look further:'), ...read(`/shop/r${index}.ts`)]);

describe('the task', () => {
  it.each([
    'Never touch the payments module',
    'From now on use tabs in everything that you write',
    'use rgb values in the themes, no indices!',
    'Fass das Zahlungsmodul niemals an',
    'Ne modifie pas le module de paiement',
    'Никогда не трогай модуль платежей',
    '永远不要修改支付模块的代码',
    '支払いモジュールは絶対に変更しないでください',
    '결제 모듈은 절대 수정하지 마세요',
  ])('holds the rule %j after 120 finished orders', (rule) => {
    const events = [
      prompt(TASK),
      reply('Done.'),
      prompt(`Rename the reader. ${rule}`),
      edited('/shop/a.ts'),
      reply('Done.'),
      many(120, finished),
    ];
    expect(under('What the user said', events)).toContain(`<user-typed>${rule}</user-typed>`);
  });

  it('knows a rule in a language that it has no words for, by the agent only acknowledging it', () => {
    const rule = 'Älä koskaan koske maksumoduuliin tässä projektissa';
    expect(batonOf([finished(0), prompt(rule), reply('Selvä.'), many(80, finished)])).toContain(rule);
  });

  it.each(["I don't understand the output of this", 'Why is it never called?', 'The hook never writes to the log'])(
    'does not take %j for a rule',
    (text) => expect(fold([prompt(text)]).rules).toEqual([]),
  );

  it('keeps what the user asks a compaction to keep', () => {
    const asked = event('notice', { topic: 'command', text: '/compact keep the API freeze in mind' });
    expect(batonOf([prompt(TASK), asked])).toContain('<user-typed>keep the API freeze in mind</user-typed>');
  });

  it.each([
    ['please carry on with what we were doing before', {}],
    ['Mach bitte dort weiter, wo wir aufgehört haben', {}],
    ['请继续我们之前正在做的那个工作', {}],
    ['by the way, the staging database is down today', { aside: true }],
  ])('stays the last request after %j', (text, fields) => {
    const task = under('The task', [finished(0), prompt(TASK), edited('/shop/a.ts'), prompt(text, fields)]);
    expect(task).toContain(`Last request: <user-typed>${TASK}</user-typed>\nThen: <user-typed>${text}`);
  });

  it.each([
    'Make the loop continue after a bad row',
    'Resume upload is broken on the careers page',
    'Continuous integration fails on main again',
    'Weitere Tests für den Parser hinzufügen',
  ])('is replaced by %j, which only holds such a word', (text) => {
    expect(fold([prompt(TASK), prompt(text)]).request.text).toBe(text);
  });

  it('stays in view when the next prompt cuts it short, or answers a question about it', () => {
    const next = prompt('No, do that in the reader and leave the parser be');
    expect(under('The task', [finished(0), prompt(TASK), edited('/shop/a.ts'), next])).toContain(
      `Not finished: <user-typed>${TASK}`,
    );
    expect(under('The task', [finished(0), prompt(TASK), reply('In the parser?'), prompt(next.text)])).toContain(
      `Leading up to it: <user-typed>${TASK}`,
    );
  });

  it('is set apart from earlier requests, each of which has its answer', () => {
    const events = [
      finished(0),
      prompt('Delete the nord theme file from the folder'),
      ran('rm nord.json', 'ok'),
      reply('Deleted nord.json.'),
      prompt(TASK),
    ];
    expect(under('Earlier requests', events)).toContain(
      '- Answered: <user-typed>Delete the nord theme file from the folder</user-typed>\n  Answer: <agent-wrote>Deleted nord.json.',
    );
  });

  it('has every item of the list that a short request points into', () => {
    const items = many(
      9,
      (index) => `${index + 1}. **Point ${index + 1}** needs care. ${'There is more to it. '.repeat(15)}`,
    );
    const review = `Here is the review:\n\n${items.join('\n\n')}\n\nThat is all.`;
    const baton = batonOf(
      [
        many(30, finished),
        prompt('Review the importer for me, please'),
        read('/shop/a.ts'),
        reply(review),
        prompt('skip 5, 7, 8 and do the rest'),
      ],
      { budget: 4000 },
    );
    expect(baton.match(/Point \d needs care/g)).toHaveLength(9);
  });

  it('leaves out a plan that is finished, whatever tasks are open later', () => {
    const planned = [
      prompt(TASK),
      event('plan', { text: 'Hyphens work in module names', status: 'approved' }),
      edited('/shop/a.ts'),
    ];
    expect(batonOf(planned)).toContain('Hyphens work');
    const later = [
      reply('Done.'),
      prompt('Now add a default for the flag'),
      event('tasks', { changes: [{ key: '1', title: 'Add it' }] }),
    ];
    expect(batonOf([planned, later])).not.toContain('Hyphens work');
  });
});

describe('the present', () => {
  const CAUSE =
    'The root cause is that `readHeader` trusts the length field, so a file that ends early is read past its end and the buffer is reused.';

  it('holds a finding from long before the last steps, and those steps in order with their narration', () => {
    const events = [
      prompt(TASK),
      reply(CAUSE),
      reading(60),
      reply('Now the guard:'),
      ran('node try.js', 'ok', 'read 3 rows'),
    ];
    expect(under('Found earlier', events)).toContain(`(61 calls ago) <agent-wrote>${CAUSE}`);
    expect(under('Now', events)).toContain(
      '- Read r59.ts\n<agent-wrote>Now the guard:</agent-wrote>\n- node try.js → read 3 rows',
    );
  });

  it('leaves out a theory that the user cut short, once the work has moved on', () => {
    const corrected = [
      prompt('No, that is not it. Look at the writer instead'),
      read('/shop/w.ts'),
      reply('It was the writer.'),
    ];
    const events = [prompt(TASK), reply(CAUSE), read('/shop/a.ts')];
    expect(batonOf([events, corrected, prompt('Now add a test for it')])).not.toContain('readHeader` trusts');
  });

  it('says that a question is open only while it is', () => {
    const asked = [prompt(TASK), reply('Two ways.\nWhich do you prefer?\n1. Skip the row\n2. Stop')];
    expect(batonOf(asked)).toContain("waiting for the user's answer");
    expect(batonOf(asked, { form: 'brief' })).toContain('answer to: Which do you prefer? 1. Skip the row 2. Stop');
    expect(batonOf([asked, edited('/shop/a.ts')])).not.toContain('waiting');
  });

  it('names subagents and jobs that still run, and later what came of them', () => {
    const agent = event('call', { tool: 'Task', action: { type: 'agent', name: 'Explore', task: 'Find the callers' } });
    const [call, result] = ran('npm test', 'unknown');
    const started = [prompt(TASK), agent, call, { ...result, jobs: [{ key: 'b7', status: 'running' }] }];
    expect(under('Now', started)).toMatch(
      /Still running.*Subagent Explore: Find the callers\n.*background, as b7: npm test/,
    );
    const ended = [
      event('result', { call: agent.id, outcome: 'ok', text: 'Only the CLI calls it.' }),
      event('notice', { topic: 'agent', text: '', jobs: [{ key: 'b7', status: 'error', output: 'not ok 3' }] }),
    ];
    expect(batonOf([started, ended])).not.toContain('Still running');
    expect(batonOf([started, ended])).toMatch(/`npm test` failed just now → not ok 3.*Only the CLI calls it/s);
  });

  it('pairs a result with a call that comes after it', () => {
    expect(under('Files edited', [prompt(TASK), edited('/shop/a.ts').reverse()])).toContain('- a.ts');
  });
});

describe('the live problem', () => {
  const problem = (...events) => under('The live problem', [prompt(TASK), ...events]);

  it.each([
    ['npm test 2>&1 | tail -30', 'not ok 1 - reads a row'],
    ['pytest -q | tail', '2 failed, 9 passed in 0.4s'],
    ['go test ./... || true', '--- FAIL: TestRow (0.00s)'],
    ['cargo build 2>&1 | head; echo done', 'error[E0308]: mismatched types'],
    ['npx tsc | head', "a.ts(1,2): error TS2304: Cannot find name 'x'."],
    ['mix test | tail -3', '14 doctests, 297 tests, 11 failures'],
    ['git push 2>&1 | tail -1', 'error: failed to push some refs'],
  ])('is %j, which exits with 0 and prints %j', (command, output) => {
    expect(problem(ran(command, 'ok', output))).toContain(output);
  });

  it.each([
    ['npm test | tail', 'ok', 'Error: expected, and logged\nok 1 - handles 2 errors well\n# pass 9\n# fail 0'],
    ['cat ci.log', 'ok', 'FAIL src/a.test.ts'],
    ['grep -rn TODO src', 'error', 'Exit code 1'],
    ['npm test | grep FAIL', 'error', 'Exit code 1'],
    ['cd api && npm test', 'error', 'cd: no such file or directory: api'],
    ['pytest test/test_a.py', 'error', 'ERROR: file or directory not found: test/test_a.py'],
    ['ruff check src/a.py', 'error', 'src/a.py:1:1: E902 No such file or directory (os error 2)\nFound 1 error.'],
    ['cargo test', 'error', 'error: could not find `Cargo.toml` in `/` or any parent directory'],
  ])('is not %j', (command, outcome, output) => expect(problem(ran(command, outcome, output))).toBe(''));

  it('is not over for a run whose verdict was cut off', () => {
    expect(
      problem(ran('npm test', 'error', 'not ok 9'), ran('npm test | head -2', 'ok', '> shop@1 test\n> node --test')),
    ).toContain('not ok 9');
  });

  it('is not a trial of the unhappy path, unless it is tried again', () => {
    const refused = () => ran('shop import', 'error', 'Error: give a file');
    expect(problem(refused(), ran('shop import a.csv', 'ok'))).toBe('');
    expect(problem(refused(), refused())).toContain('failed 2 times');
  });

  const noise = 'collecting the next one\n'.repeat(200);
  it.each([
    ['SIM115 Use a context manager\n--> manifest.py:191:25', 'Found 1 error.'],
    ['E assert 3 == 4\ntest_a.py:60: AssertionError', '1 failed in 0.4s'],
    ['--- FAIL: TestRow (0.00s)\nrow_test.go:41: got 3, want 4', 'FAIL'],
    ['File "/srv/a.py", line 7, in load', "KeyError: 'id'"],
  ])('quotes %j from a long output', (detail, end) => {
    const quoted = problem(ran('make check', 'error', `${noise}${detail}\n${noise}${end}`));
    for (const line of [...detail.split('\n'), end]) expect(quoted).toContain(line);
  });

  it('lists what was tried on it, and what has not been tested yet', () => {
    const attempt = (said) => [reply(said), edited('/shop/row.ts'), ran('npm test', 'error', 'not ok 1')].flat();
    const text = problem(
      ran('npm test', 'error', 'not ok 1'),
      attempt('Trying a lock.'),
      attempt('Trying a retry.'),
      edited('/shop/pool.ts'),
    );
    expect(text).toMatch(
      /failed 3 times.*still failed: row.ts: Trying a lock.*still failed: row.ts: Trying a retry.*no verdict yet: pool.ts/s,
    );
  });

  it('gives way to the last verdicts, which say how much was edited since', () => {
    const events = [
      prompt(TASK),
      ran('npm test', 'error'),
      ran('npm run lint && npm test', 'ok', '9 passed'),
      edited('/shop/a.ts'),
    ];
    expect(under('Checks', events)).toContain(
      '- Tests last passed, with 1 edit since: npm test → 9 passed\n- Lint last passed',
    );
  });
});

describe('what must not be done twice', () => {
  const done = (...events) => under('Already done', [prompt(TASK), ...events, reading(20)]);

  it.each([
    'git push origin main',
    'git tag v1.2.0',
    'gh pr create --fill',
    'npm publish',
    'npx prisma migrate deploy',
    'bin/rails db:migrate',
    'alembic upgrade head',
  ])('includes %j', (command) => expect(done(ran(command, 'ok'))).toContain(command));

  it.each([
    'git tag',
    'git tag -l',
    'git merge-base a b',
    'npm publish --dry-run',
    'echo git push',
    'cat deploy',
    'mkdir release',
    'cargo build --release',
    'grep -r migrate .',
  ])('does not include %j', (command) => expect(done(ran(command, 'ok'))).toBe(''));

  it.each([
    ['cd /tmp/trial && git add -A && git commit -m x', true],
    ['git -C "$TRIAL" commit -am x', true],
    ['cd /shop/src && git commit -am x', false],
  ])('tells whether %j was in another repository: %s', (command, isElsewhere) => {
    const text = batonOf([prompt(TASK), edited('/shop/a.ts'), ran(command, 'ok', '[main 1a2b3c4] x'), reading(20)]);
    expect([text.includes('are not committed'), text.includes('x (in ')]).toEqual([isElsewhere, isElsewhere]);
  });

  it("includes a commit whose push was refused, a subagent's commit, and what a server made", () => {
    const text = done(
      ran('git commit -am x && git push', 'error', '[main 1a2b3c4] Guard the header\n! [rejected] main -> main'),
      used('Bash', { type: 'command', command: 'git commit -m y' }, 'ok', '[main 5d6e7f8] Add tests', {
        agent: 'helper',
      }),
      used('mcp__tracker__create_issue', { type: 'mcp', server: 'tracker' }),
    );
    expect(text).toMatch(/create_issue.*5d6e7f8.*1a2b3c4/s);
    expect(text).not.toContain('push');
  });

  it('does not include a merge that stopped at a conflict, which is the live problem until it is committed', () => {
    const merging = ran('git merge main', 'error', 'CONFLICT (content): Merge conflict in a.ts');
    expect(done(merging)).toBe('');
    expect(under('The live problem', [prompt(TASK), merging])).toContain('a.ts');
    expect(under('The live problem', [prompt(TASK), merging, ran('git commit --no-edit', 'ok')])).toBe('');
  });

  it('says that a commit has not been pushed, and what a server named the thing that it made', () => {
    const issue = used(
      'mcp__tracker__create_issue',
      { type: 'mcp', server: 'tracker' },
      'ok',
      '{"identifier":"SHOP-41"}',
    );
    expect(done(ran('git push', 'ok'), ran('git commit -am x', 'ok'), issue)).toMatch(/No push is on record.*SHOP-41/s);
  });

  it('takes from `git status` the files that commands changed', () => {
    const status = ran('git status', 'ok', 'Changes not staged for commit:\n\tmodified:   go.sum');
    expect(under('Files edited', [prompt(TASK), status])).toContain('- go.sum');
    expect(under('Files edited', [prompt(TASK), status, ran('git commit -am x', 'ok')])).toBe('');
  });

  it('tells the edits that a commit took from those that it did not', () => {
    const events = [
      prompt(TASK),
      ['a', 'b', 'c'].map((name) => edited(`/shop/src/${name}.ts`)),
      ran('git add src/a.ts src/c.ts && git commit -m "b.ts too"', 'ok'),
      edited('/shop/src/c.ts'),
    ];
    expect(under('Files edited', events).trim()).toBe(
      'Files edited\n- src/c.ts\n- src/b.ts\nThese edits are not committed, as far as this record shows.',
    );
  });
});

describe("the client's summary", () => {
  const FOUND =
    'The exporter writes a length of zero for empty rows, which the importer takes for the end of the file. That is the bug.';
  const compacted = () => [
    prompt(TASK),
    reply(FOUND),
    reading(20),
    event('compaction'),
    event('notice', { topic: 'summary', text: `Streams were ruled out. ${FOUND}` }),
  ];

  it('is handed on after a crash, also down a chain', () => {
    expect(renderBaton({ state: inherit(fold(compacted().flat())) }, { occasion: 'crash' })).toContain(
      'Streams were ruled out.',
    );
  });

  it('keeps its last sections, where the pending work is, when there is much else to say', () => {
    const sections = many(
      9,
      (index) => `${index + 1}. Section ${index + 1}:\nTopic ${index + 1} comes first. ${'More of it. '.repeat(120)}`,
    );
    const summary = event('notice', { topic: 'summary', text: sections.join('\n') });
    const baton = batonOf([many(40, finished), prompt(TASK), event('compaction'), summary, reading(30)], {
      occasion: 'crash',
    });
    expect(baton).toMatch(/Topic 1 comes first.*Topic 9 comes first/s);
  });

  it('is not repeated after its compaction, and neither is what it says', () => {
    const baton = batonOf(compacted(), { occasion: 'compaction' });
    expect([baton.includes('ruled out'), baton.includes(FOUND), baton.includes(TASK)]).toEqual([false, false, true]);
  });

  it('hides nothing after a later compaction, which has replaced it', () => {
    expect(batonOf([compacted(), read('/shop/a.ts')], { occasion: 'compaction' })).toContain(FOUND);
  });
});
