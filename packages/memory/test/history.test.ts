import { describe, expect, it } from 'vitest';
import {
  digest,
  findFileFact,
  findKnownFix,
  findWorkingCommand,
  fixes,
  how,
  recall,
  reject,
  traceLines,
} from '../src/index.ts';
import { addSession, command, openArchive, place, prompt, reply } from './support.ts';

const use = (id, tool, input, action, text = 'ok', outcome = 'ok') => [
  { id, kind: 'call', tool, input, action },
  { id: `${id}-result`, kind: 'result', call: id, tool, outcome, text },
];
const editing = (path) => ({ type: 'edit', paths: [`/shop/${path}`] });
const replace = (id, path, old_string, new_string, outcome = 'ok') =>
  use(id, 'Edit', { old_string, new_string }, editing(path), 'ok', outcome);
const write = (id, path, content) => use(id, 'Write', { content }, editing(path));

/** Each list of events is a session `s1`, `s2`, … on that day of January, with a second between its events. */
async function archiveWith(...sessions) {
  const archive = await openArchive();
  for (const [day, events] of sessions.entries()) {
    const timed = (event, second) => ({
      ...event,
      at: new Date(Date.UTC(2026, 0, day + 1, 12, 0, second)).toISOString(),
    });
    await addSession(archive, `s${day + 1}`, events.flat().map(timed));
  }
  return archive;
}
const asker = { place, sessionId: 'now' };

describe('the edit that wrote a line', () => {
  const TAX = 'const tax = round(price * 0.2);';
  async function originOf(text, line, ...sessions) {
    const { origins } = await traceLines(await archiveWith(...sessions), { paths: ['a.ts'], text }, { lines: [line] });
    return origins.map(({ id, doubt, elsewhere }) => [id, doubt, elsewhere].filter(Boolean).join(' ')).join();
  }

  it.each([
    ['a later edit that only quotes it', [replace('later', 'a.ts', TAX, `${TAX}\nlog(tax);`)], 'first'],
    ['a later write of the whole file', [write('later', 'a.ts', `// Prices\n${TAX}`)], 'first'],
    ['an edit that was refused', [replace('later', 'a.ts', 'x', TAX, 'denied')], 'first'],
    ['the same line in another file', [write('later', 'b.ts', TAX)], 'first'],
    ['a move within the file', [replace('cut', 'a.ts', TAX, ''), replace('later', 'a.ts', 'x', `x\n${TAX}`)], 'first'],
    [
      'its removal, and then another request for it',
      [replace('cut', 'a.ts', TAX, ''), prompt('again'), replace('later', 'a.ts', 'x', `x\n${TAX}`)],
      'later',
    ],
  ])('is found past %s', async (_, later, id) => {
    expect(await originOf(TAX, 1, [write('first', 'a.ts', TAX)], later)).toBe(id);
  });

  it('is followed into the file that it was moved to, and a mere mover is called one', async () => {
    const move = [replace('cut', 'b.ts', TAX, ''), write('paste', 'a.ts', TAX)];
    expect([await originOf(TAX, 1, [write('first', 'b.ts', TAX)], move), await originOf(TAX, 1, move)]).toEqual([
      'first b.ts',
      'paste moved',
    ]);
  });

  it('may have changed only a part of it', async () => {
    const sessions = [[write('first', 'a.ts', TAX)], [replace('rate', 'a.ts', '0.2', '0.25')]];
    expect(await originOf(TAX.replace('0.2', '0.25'), 1, ...sessions)).toBe('rate');
  });

  it('may have changed a name wherever it stood', async () => {
    const rename = use(
      'all',
      'Edit',
      { old_string: 'sum', new_string: 'subtotal', replace_all: true },
      editing('a.ts'),
    );
    const first = write('first', 'a.ts', 'let sum = 0;\nreturn sum;');
    expect(await originOf('let subtotal = 0;\nreturn subtotal;', 2, [first], [rename])).toBe('all');
  });

  it('may have only cut it short, but not only laid it out anew', async () => {
    const first = [write('first', 'a.ts', 'const limit = base + extra;')];
    expect([
      await originOf('const limit = base;', 1, first, [
        replace('cut', 'a.ts', 'const limit = base + extra;', 'const limit = base;'),
      ]),
      await originOf('const limit =\n  base + extra;', 2, first, [
        replace('wrap', 'a.ts', '= base + extra;', '=\n  base + extra;'),
      ]),
    ]).toEqual(['cut', 'first']);
  });

  it.each([
    ['total = a + b * c;', 'total = (a + b) * c;'],
    ['total = a - b - c;', 'total = a - (b - c);'],
    ['total = round(price * rate);', 'total = round(price) * rate;'],
    ['if (!ready && open) go();', 'if (!(ready && open)) go();'],
    ['ok = a or b and c', 'ok = (a or b) and c'],
    ['name = await user().name;', 'name = (await user()).name;'],
  ])('is whichever made %j of %j or the reverse, and none if a person did', async (one, other) => {
    for (const [was, is] of [
      [one, other],
      [other, one],
    ]) {
      const first = [write('first', 'a.ts', was)];
      const tail = (line) => line.slice(line.indexOf(' '));
      expect([
        await originOf(is, 1, first),
        await originOf(is, 1, [replace('part', 'a.ts', ' x', tail(was))]),
        await originOf(is, 1, first, [replace('edit', 'a.ts', was, is)]),
        await originOf(is, 1, first, [replace('part', 'a.ts', tail(was), tail(is))]),
        await originOf(is, 1, first, [write('again', 'a.ts', is)]),
      ]).toEqual(['', '', 'edit', 'part', 'again']);
    }
  });

  it.each([
    ['ok = a && b || c % 2 + 1;', 'ok = (a && b) || (c % 2) + 1;'],
    ['total = (a * b) + ((c));', 'total = a * b + c;'],
    ['items.map(x => x.price + 1);', 'items.map((x) => x.price + 1);'],
    ['return price * rate + fee', 'return (price * rate\n  + fee\n)'],
    ['all = [...more ? a : b, await c || d];', 'all = [...(more ? a : b), (await c) || d];'],
    ['return open && <p>Sure?</p>;', 'return open && (<p>Sure?</p>\n);'],
    ['total = (a + b) * c;', 'total = (\n  a + b\n) * c;'],
  ])('is found when a formatter has made of %j %j', async (was, is) => {
    const first = [write('first', 'a.ts', was)];
    expect([await originOf(is, 1, first), await originOf(is, 1, first, [replace('format', 'a.ts', was, is)])]).toEqual([
      'first',
      'first',
    ]);
  });

  it('is told from others that wrote the same line by its neighbours', async () => {
    const [a, b] = ['if (!cart)\n  return null;', 'if (!user)\n  return null;'];
    const sessions = [[replace('cart', 'a.ts', '', a)], [replace('user', 'a.ts', '', b)]];
    const text = `${a}\n${b}\nif (!shop)\n  return null;`;
    const found = await Promise.all([2, 4, 6].map((line) => originOf(text, line, ...sessions)));
    expect(found).toEqual(['cart', 'user', '']);
  });

  it('is not one that wrote something like it, or that kept what it had read', async () => {
    const read = use('read', 'Read', {}, { type: 'read', paths: ['/shop/a.ts'] }, `     1→${TAX}`);
    expect([
      await originOf('const limit = 1;', 1, [write('ten', 'a.ts', 'const limit = 10;')]),
      await originOf('const limit = 1;', 1, [write('more', 'a.ts', 'const limit = 1 + extra;')]),
      await originOf(TAX, 1, [read, write('kept', 'a.ts', `${TAX}\nlog(tax);`)]),
    ]).toEqual(['', '', '']);
  });

  it.each([
    ['a patch', use('it', 'edit', { input: `[a.ts#A211]\nPUT 2.=2:\n+${TAX}\n` }, editing('a.ts'))],
    ['one of several edits', use('it', 'edit', { edits: [{ oldText: 'x', newText: TAX }] }, editing('a.ts'))],
    ['a shell command', command('it', `cat >> a.ts <<'EOF'\n${TAX}\nEOF`)],
  ])('may be %s', async (_, events) => {
    expect(await originOf(TAX, 1, [events])).toBe('it');
  });
});

describe('a test that failed before', () => {
  const OUTPUTS = {
    vitest: (test, n) =>
      `FAIL  src/a.test.ts > refunds > ${test}\nAssertionError: expected ${n} to be 10\nTests 1 failed`,
    jest: (test, n) =>
      `● refunds › ${test}\n\nexpect(received).toBe(expected)\n\nExpected: 10\nReceived: ${n}\n1 failed`,
    pytest: (test, n) =>
      `E       assert ${n} == 10\nFAILED tests/a.py::test_${test} - assert ${n} == 10\n1 failed in 0.1s`,
    go: (test, n) => `--- FAIL: Test_${test} (0.0${n}s)\n    a_test.go:${n}: got ${n}, want 10\nFAIL`,
    node: (test, n) =>
      `✖ ${test} (1.2ms)\n  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n\n  ${n} !== 10`,
  };
  it.each(Object.keys(OUTPUTS))('has its fix named for the same assertion of %s, and for no other', async (runner) => {
    const output = OUTPUTS[runner];
    const archive = await archiveWith([
      command('fail', 'make test', output('rounds', 9), 'error'),
      replace('wrong', 'a.ts', 'sum', 'sum.toFixed(2)'),
      command('again', 'make test 2>&1 | tail', output('rounds', 9)),
      reply('why', 'Cents have to be rounded, not cut.'),
      replace('right', 'money.ts', 'Math.floor(cents)', 'Math.round(cents)'),
      command('pass', 'make test', '3 passed'),
    ]);
    const fix = {
      files: ['/shop/money.ts'],
      change: '`Math.floor(cents)` → `Math.round(cents)`',
      reason: 'Cents have to be rounded, not cut.',
    };
    expect(await findKnownFix(archive, output('rounds', 9), asker)).toMatchObject(fix);
    expect(await fixes(archive, { error: output('rounds', 9) })).toMatchObject([{ runs: 2, fixes: [fix] }]);
    for (const other of [output('adds', 9), output('rounds', 7)])
      expect(await findKnownFix(archive, other, asker)).toBeUndefined();
  });
});

describe('fixes', () => {
  const refused = (id, port) => command(id, 'npm test', `Error: connect ECONNREFUSED 127.0.0.1:${port}`, 'error');
  const sessions = [
    [refused('f1', 5432), command('up', 'docker compose up -d db'), command('p1', 'npm test')],
    [command('once', 'make docs', 'fatal: the theme is not installed', 'error'), refused('f2', 5433)],
  ];

  it('finds an error by a word, and with none lists only those that came back', async () => {
    const archive = await archiveWith(...sessions);
    const met = { id: 'f2-result', sessions: 2, fixes: [{ sessionId: 's1', commands: ['docker compose up -d db'] }] };
    expect(await fixes(archive)).toMatchObject([met]);
    expect(await fixes(archive, { error: 'how did we fix the econnrefused error?' })).toMatchObject([met]);
    expect(await fixes(archive, { error: 'theme' })).toMatchObject([{ command: 'make docs', fixes: [] }]);
    expect(await fixes(archive, { error: 'EISDIR' })).toEqual([]);
    expect(await fixes(archive, { since: new Date('2026-01-02') })).toEqual([]);
  });

  it('finds it by a few words with another address or port, but not with another status', async () => {
    const archive = await archiveWith(sessions[0], [command('g', 'make pull', 'fatal: got HTTP 404', 'error')]);
    for (const address of ['127.0.0.1:6379', '10.0.0.7:5432', '::1:6379'])
      expect(await fixes(archive, { error: `connect ECONNREFUSED ${address}` })).toMatchObject([{ id: 'f1-result' }]);
    expect(await fixes(archive, { error: 'HTTP 500' })).toEqual([]);
  });

  it("does not take the edit for one of a linter's findings for the fix of another", async () => {
    const archive = await archiveWith([
      command('f', 'make lint', 'a.ts:1:1: this name is too short\nb.ts:2:1: this line is too long', 'error'),
      replace('e', 'b.ts', 'x', 'y'),
      command('p', 'make lint && make test', '3 passed'),
    ]);
    expect(await fixes(archive, { error: 'too short' })).toMatchObject([{ fixes: [] }]);
    expect(await fixes(archive, { error: 'too long' })).toMatchObject([{ fixes: [{ files: ['/shop/b.ts'] }] }]);
  });

  it('does not take a filter that hides an error for a fix', async () => {
    const archive = await archiveWith([
      command('f', 'npm run lint', 'a.ts:1:1: this name is too short', 'error'),
      replace('e', 'b.ts', 'x', 'y'),
      command('p', 'npm run lint | grep b.ts'),
    ]);
    expect(await fixes(archive, { error: 'too short' })).toMatchObject([{ fixes: [] }]);
  });
});

describe('how', () => {
  it('gives what worked, the general before the particular, with its set-up and folder', async () => {
    const archive = await archiveWith([
      command('a', 'pytest --browser', 'error: unrecognized arguments', 'error'),
      command('b', 'uv run pytest test/test_browser.py::TestMenu::test_opens -xvs', '1 passed'),
      command('c', 'cd /shop/web && source .env.test && uv run pytest -m browser 2>&1 | tail -5', '9 passed'),
      command('d', 'uv run pytest -m "browser and slow" | tail', '2 failed'),
      command('e', 'grep -r browser test'),
      command('f', 'uv run pytest -m unit', '80 passed'),
    ]);
    expect(await how(archive, 'how do I run the browser tests')).toMatchObject([
      { id: 'c', command: 'source .env.test && uv run pytest -m browser', folder: 'web', passed: 1 },
      { id: 'b', folder: '.' },
    ]);
    expect(await how(archive, 'deploy')).toEqual([]);
  });

  it('puts the command for just that before a more habitual one that does it among other things', async () => {
    const runs = (times, command, description) =>
      Array.from({ length: times }, (_, n) =>
        use(`${command}${n}`, 'Bash', { command, description }, { type: 'command', command }),
      );
    const archive = await archiveWith([
      ...runs(3, 'make test-integration'),
      ...runs(12, 'make test-ci', 'Run unit and integration tests'),
    ]);
    expect((await how(archive, 'run the integration tests')).map(({ command }) => command)).toEqual([
      'make test-integration',
      'make test-ci',
    ]);
  });

  it('says when a command has failed since', async () => {
    const archive = await archiveWith([command('a', 'make docs')], [command('b', 'make docs', 'no', 'error')]);
    expect(await how(archive, 'docs')).toMatchObject([{ id: 'a', failed: 1, failedAt: '2026-01-02T12:00:00.000Z' }]);
  });
});

describe('the command that worked', () => {
  const failing = { command: 'pytest -q', output: 'sh: pytest: not found' };
  const failed = command('f', failing.command, failing.output, 'error');
  const worked = command('w', 'uv run pytest -q', '3 passed');
  const after = async (...sessions) =>
    (await findWorkingCommand(await archiveWith(...sessions), failing, asker))?.command;

  it('is named only if the other has never worked, and nothing was edited in between', async () => {
    expect([
      await after([failed, worked]),
      await after([failed, worked], [command('ok', failing.command, '3 passed')]),
      await after([failed, replace('e', 'a.py', 'x', 'y'), worked]),
      await after([failed, command('other', 'make docs')]),
    ]).toEqual(['uv run pytest -q', undefined, undefined, undefined]);
  });
});

it('takes a command about another numbered thing for the same command', async () => {
  const missing = 'gh: Not Found (HTTP 404)';
  const right = 'gh api repos/shop/pulls/12/comments/345/replies -f body=Done';
  const archive = await archiveWith([
    command('f', 'gh api repos/shop/pulls/comments/345/replies -f body=Done | jq .id', `null\n${missing}`),
    command('other', 'gh api repos/shop/pulls/12/reviews'),
    command('w', right),
  ]);
  const after = (command) => findWorkingCommand(archive, { command, output: missing }, asker);
  expect(await after('gh api repos/shop/pulls/comments/678/replies -f body=Thanks')).toMatchObject({ command: right });
  expect(await after('gh api repos/shop/pulls/99/comments/678/replies')).toBeUndefined();
});

describe('what is known of a file', () => {
  const attempt = replace('try', 'src/tax.ts', 'round(sum)', 'sum.toFixed(2)');
  const undo = replace('undo', 'src/tax.ts', 'sum.toFixed(2)', 'round(sum)');
  const restore = command('undo', 'git restore src/tax.ts');
  const rejected = reply('r', 'That breaks refunds, which need a number.');
  const decision = (question) => ({ id: 'd', kind: 'decision', question, answer: 'Cents' });
  const factAfter = async (events, sessionId = 'now') =>
    findFileFact(await archiveWith(events), 'src/tax.ts', { place, sessionId });

  it.each([
    [[attempt, rejected, undo], { kind: 'revert', text: '`round(sum)` → `sum.toFixed(2)`', reason: rejected.text }],
    [[attempt, prompt('p', 'No, undo that: it rounds twice'), restore], { reason: 'No, undo that: it rounds twice' }],
    [[attempt, command('t', 'npm test', '1 failed', 'error'), undo], { reason: 'npm test failed' }],
    [[decision('Cents or floats in tax.ts?')], { kind: 'decision', text: 'Cents or floats in tax.ts? → Cents' }],
    [[decision('Cents or floats?'), attempt], { kind: 'decision' }],
    [
      [prompt('p', 'Add VAT. Never round in src/tax.ts, the ledger does that.')],
      { text: expect.stringMatching(/^Never/) },
    ],
  ])('is told (%#), but not to the session that has it in its context', async (events, fact) => {
    expect(await factAfter(events)).toMatchObject(fact);
    expect(await factAfter(events, 's1')).toBeUndefined();
  });

  it.each([
    ['an edit that stands', [attempt, rejected]],
    ['one taken back for no known reason', [attempt, undo]],
    ['one taken back for the moment', [attempt, reply('r', 'I will temporarily revert it.'), undo]],
    ['one made again', [attempt, rejected, undo, replace('redo', 'src/tax.ts', 'round(sum)', 'sum.toFixed(2)')]],
    ['one that was committed', [attempt, command('c', 'git commit -am Tax'), rejected, restore]],
    ['a decision about another file', [decision('Cents or floats in old/tax.ts or syntax.ts?')]],
    ['a remark on a paste', [prompt('p', "```\ngit rm src/tax.ts\n```\nwhich is wrong, we don't delete src/tax.ts")]],
    ['a request that names it', [prompt('p', 'Add VAT to src/tax.ts')]],
  ])('leaves out %s', async (_, events) => {
    expect(await factAfter(events)).toBeUndefined();
  });
});

it('offers nothing unasked from what the user has rejected', async () => {
  const failing = { command: 'pytest', output: 'sh: pytest: command not found' };
  const archive = await archiveWith([
    prompt('p', 'Never edit src/tax.ts by hand.'),
    command('f', failing.command, failing.output, 'error'),
    command('w', 'uv run pytest', '3 passed'),
  ]);
  const offered = async () =>
    [
      await findWorkingCommand(archive, failing, asker),
      await findKnownFix(archive, failing.output, asker),
      await findFileFact(archive, 'src/tax.ts', asker),
    ].map((each) => each?.id);
  expect(await offered()).toEqual(['f-result', 'f-result', 'p']);
  await reject(archive, await archive.store.session('s1'), 'We have left uv');
  expect(await offered()).toEqual([undefined, undefined, undefined]);
});

it("names the fix for a compiler's error only if it lay in another file", async () => {
  const output = "src/a.ts(3,1): error TS2307: Cannot find module '@shop/money'.";
  const after = async (path) => {
    const events = [command('f', 'tsc', output, 'error'), replace('e', path, 'x', 'y'), command('p', 'tsc')];
    return (await findKnownFix(await archiveWith(events), output, asker))?.files;
  };
  expect([await after('tsconfig.json'), await after('src/a.ts')]).toEqual([['/shop/tsconfig.json'], undefined]);
});

describe('recall', () => {
  const past = [
    prompt('p', 'Refunds are a cent off'),
    reply('cause', 'The refund rounding error comes from summing floats, so I moved to integer cents.'),
    reply('tried', 'Using toFixed did not help.'),
  ];
  const recalled = async (text, present = []) => {
    const archive = await archiveWith(past, present);
    return (await recall(archive, text, { project: 'shop', sessionId: 's2' })).map(({ id }) => id).at(0);
  };

  it.each([
    ['Have we seen this refund rounding error before?', 'cause'],
    ['Did we try toFixed last time?', 'tried'],
    ['has anyone tried toFixed', 'tried'],
    ['What caused the refund rounding error?', 'cause'],
    ['why do we use integer cents?', 'cause'],
    ['Is the refund rounding error a known issue?', 'cause'],
    ["I'm pretty sure we hit a refund rounding error before.", 'cause'],
    ["I'm sure we had this before: a refund rounding error", 'cause'],
    ['A refund rounding error. How did we fix this?', 'cause'],
    ['Fix the refund rounding error', undefined],
    ['Can you check the refund rounding before you commit?', undefined],
    ['Do we have integer cents covered by tests?', undefined],
    ['Did this refund rounding error just appear?', undefined],
  ])('answers %j with %j', async (text, id) => {
    expect(await recalled(text)).toBe(id);
  });

  it('takes a plain past tense for a question about this conversation, if that has had the subject', async () => {
    const present = [prompt('now', 'Look at the rounding error in this refund')];
    expect([
      await recalled('Was it a refund rounding error?', present),
      await recalled('Have we seen a refund rounding error before?', present),
    ]).toEqual([undefined, 'cause']);
  });
});

it('gives a short request its own answer in a digest, and a go-ahead none', async () => {
  const archive = await openArchive();
  await addSession(archive, 's', [
    prompt('p1', 'Is the production database backed up every night?'),
    reply('r1', 'Yes, at two.'),
    prompt('p2', 'Delete old backups'),
    reply('r2', 'All forty of them?'),
    prompt('p3', 'yes please'),
    reply('r3', 'They are deleted.'),
  ]);
  expect((await digest(archive, place)).sessions[0].requests).toMatchObject([
    { id: 'p1', outcome: 'Yes, at two.' },
    { id: 'p2', outcome: 'They are deleted.' },
  ]);
});

it('digests a stretch of time: what was asked, what came of it, and what was open at its end', async () => {
  const on = (day, ...events) => events.flat().map((event) => ({ ...event, at: `2026-01-0${day}T12:00:00.000Z` }));
  const archive = await openArchive();
  await addSession(archive, 's', [
    ...on(1, prompt('p1', 'Add a cart to the shop front'), reply('r1', 'The cart is in.')),
    ...on(
      2,
      prompt('p2', 'Now add the tax to each total'),
      { id: 't', kind: 'tasks', changes: [{ key: '1', title: 'Round refunds', status: 'pending' }] },
      command('c', 'git commit -m Tax', '[main 1234567] Tax'),
      command('f', 'npm test', '1 failed', 'error'),
      reply('r2', "Perfect! Here's a summary:\n\n## Changes\n\n**Totals** have tax. Should gift cards too?"),
    ),
    ...on(3, prompt('p3', 'Make the failing tests pass again'), command('ok', 'npm test', '3 passed')),
  ]);
  const within = (since, until) => digest(archive, place, 8, { since: new Date(since), until: new Date(until) });
  expect((await within('2026-01-02', '2026-01-03')).sessions).toMatchObject([
    {
      at: '2026-01-02T12:00:00.000Z',
      requests: [{ text: 'Now add the tax to each total', outcome: 'Totals have tax. Should gift cards too?' }],
      done: ['[main 1234567] Tax'],
      open: ['The agent asked: Should gift cards too?', 'Failed when last run: npm test', 'To do: Round refunds'],
    },
  ]);
  expect((await within('2026-01-02T13:00Z', '2026-01-03')).sessions).toEqual([]);
});
