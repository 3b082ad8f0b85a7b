import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asNote } from '@carryon/adapter-kit/host';
import { addSkipped, Event, fold, NONE_SKIPPED } from '@carryon/core';
import { describe, expect, it } from 'vitest';
import { OmpSession } from '../../../test-support/omp-session.ts';
import { scratchFolder } from '../../../test-support/scratch.ts';
import { fc } from '../../../test-support/seed.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { ompReader } from '../src/node/index.ts';

const reader = ompReader({});

/** Reads on from `from`, passing the cursor through JSON as a store does. */
async function readFile(path, from = undefined) {
  const all = { events: [], bySession: {}, skipped: NONE_SKIPPED, cursor: from };
  for await (const { events, skipped, session, cursor } of reader.read(path, from)) {
    all.events.push(...events.map((event) => Event.parse(event)));
    all.bySession[session.id] = [...(all.bySession[session.id] ?? []), ...events];
    Object.assign(all, { skipped: addSkipped(all.skipped, skipped), cursor: JSON.parse(JSON.stringify(cursor)) });
  }
  return all;
}

function saved(content) {
  const path = join(scratchFolder(), 'session.jsonl');
  writeFileSync(path, content instanceof OmpSession ? content.text() : content);
  return path;
}

const eventsOf = async (content) => (await readFile(saved(content))).events;
const stateOf = async (content) => fold(await eventsOf(content));
const prompts = (state) => state.prompts.map(({ text }) => text);
const edited = (state) => state.files.filter(({ edits }) => edits > 0).map(({ path }) => path);
const ids = (events) => events.map(({ id }) => id);
const text = (value) => ({ type: 'text', text: value });

describe('messages', () => {
  it('count as prompts only if a person typed them', async () => {
    const session = new OmpSession()
      .user('Fix the login')
      .user('Go on with the work', 'agent')
      .user('/carryon:handoff stress the cache')
      .message('developer', { content: 'A reminder' })
      .add('custom_message', { customType: 'carryon', content: 'A baton', attribution: 'user' })
      .add('custom_message', { customType: 'skill-prompt', content: 'Long', details: { name: 'review', args: 'PR 7' } })
      .message('user', { content: [{ type: 'image', data: 'AAAA' }, text('Like this')] })
      .message('user', { content: 'A plain string' });
    const events = await eventsOf(session);
    expect(prompts(fold(events))).toEqual(['Fix the login', '/skill:review PR 7', 'Like this', 'A plain string']);
    expect(JSON.stringify(events)).not.toMatch(/A baton|AAAA|A reminder/);
  });

  it.each([
    ['hashline', { input: '[a.ts#A211]\nPUT 1.=1:\n+x\n[src/b c.ts#00FF]\nPUT 2.=2:\n+y\n' }, ['a.ts', 'src/b c.ts']],
    ['replace', { path: '../lib/a.ts', old_string: 'a', new_string: 'b' }, ['../lib/a.ts']],
    ['apply_patch', { input: '*** Begin Patch\n*** Update File: a.ts\n*** Add File: b.ts\n' }, ['a.ts', 'b.ts']],
    ['sloppy', { input: '*** Edit File: a.ts\n*** Find\na\n*** Replace\nb\n' }, ['a.ts']],
    [
      'sloppy, in its other forms',
      { input: '*** Edit File: a.ts all\n*** Edit File: "b c.ts"\n*** SM:EDIT d.ts\n' },
      ['a.ts', 'b c.ts', 'd.ts'],
    ],
    ['sloppy, with escapes', { input: '*** Edit File: "caf\\u00e9 \\"x\\".ts" all\n' }, ['café "x".ts']],
    ["omp's own files", { path: 'local://notes.md' }, []],
  ])('name the files of an edit: %s', async (_, input, names) => {
    const state = await stateOf(new OmpSession().tool('edit', input));
    expect(edited(state)).toEqual(names.map((name) => join('/work/shop', name)));
  });

  it('have their paths resolved by the rules of the system that wrote them', async () => {
    const state = await stateOf(new OmpSession('s', { cwd: 'C:\\shop' }).edit('src/a.ts'));
    expect(edited(state)).toEqual(['C:\\shop\\src\\a.ts']);
  });

  it('give each result its outcome, without colours, timings or our own notes', async () => {
    const session = new OmpSession()
      .tool('bash', { command: 'make' }, '\x1b[31mFAIL\x1b[0m\n\nWall time: 0.03 seconds', { isError: true })
      .tool('bash', { command: 'rm x' }, 'Tool call denied by user', { isError: true })
      .tool('bash', { command: 'sleep 9' }, '[Command aborted]', { isError: true })
      .tool('read', { path: 'a.ts:1-5' }, '', { content: [text('1:a'), text(asNote('30% is left'))] })
      .message('bashExecution', { command: 'ls', output: 'a.ts', exitCode: 0 })
      .message('bashExecution', { command: 'cat diary', output: 'private', exitCode: 0, excludeFromContext: true });
    const results = (await eventsOf(session)).filter(({ kind }) => kind === 'result');
    expect(results.map(({ outcome, text }) => [outcome, text])).toEqual([
      ['error', 'FAIL'],
      ['denied', 'Tool call denied by user'],
      ['interrupted', '[Command aborted]'],
      ['ok', '1:a'],
      ['ok', 'a.ts'],
    ]);
    expect(new Set(results.map(({ call }) => call)).size).toBe(5);
  });

  it("count a response's usage once", async () => {
    const call = { type: 'toolCall', id: 'a', name: 'bash', arguments: { command: 'ls' } };
    const events = await eventsOf(new OmpSession().assistant([{ type: 'thinking', thinking: 'hm' }, text('So'), call]));
    expect(events.map(({ usage }) => usage)).toEqual([
      { model: 'test-model', contextTokens: 1000, outputTokens: 5 },
      undefined,
    ]);
  });

  it("give tasks, the user's answers and the approved plan", async () => {
    const tasks = [
      { content: 'Write it', status: 'completed' },
      { content: 'Wire it in', status: 'in_progress' },
    ];
    const results = [
      { question: 'Which store?', selectedOptions: ['Redis'] },
      { question: 'Which port?', selectedOptions: ['80'], timedOut: true },
    ];
    const session = new OmpSession()
      .tool('todo', {}, 'ok', { details: { phases: [{ tasks }] } })
      .tool('ask', {}, 'ok', { details: { results } })
      .user('Plan approved.\n<plan path="local://PLAN.md">\n1. Count requests\n</plan>', 'agent');
    expect(await stateOf(session)).toMatchObject({
      tasks: [
        { title: 'Write it', status: 'done' },
        { title: 'Wire it in', status: 'active' },
      ],
      decisions: [{ question: 'Which store?', answer: 'Redis' }],
      plan: { text: '1. Count requests', status: 'approved' },
    });
  });
});

describe('a tree', () => {
  it('gives the state of its live branch, and the events of all', async () => {
    const session = new OmpSession().user('Store prices').edit('prices.ts');
    const fork = session.leaf;
    session.user('Try floats').edit('floats.ts');
    const floats = session.leaf;
    session.leaf = fork;
    session.user('Try cents').edit('cents.ts');
    expect(edited(await stateOf(session))).toEqual(['/work/shop/prices.ts', '/work/shop/cents.ts']);

    session.leaf = floats;
    const events = await eventsOf(session.user('Floats after all'));
    expect(prompts(fold(events))).toEqual(['Store prices', 'Try floats', 'Floats after all']);
    expect(events.filter(({ text }) => text === 'Try cents')).toHaveLength(1);
  });

  it('is a session for each stretch between clears', async () => {
    const session = new OmpSession('main').user('Old work').add('reset_boundary');
    const boundary = session.leaf;
    const { bySession } = await readFile(saved(session.user('New work')));
    expect(Object.entries(bySession).map(([id, events]) => [id, prompts(fold(events))])).toEqual([
      ['main', ['Old work']],
      [`${boundary}.main`, ['New work']],
    ]);
  });

  it('whose entries were copied to another file gives each session events of its own', async () => {
    const parent = new OmpSession().user('Store prices').edit('prices.ts');
    const copy = new OmpSession();
    copy.entries.push(...parent.entries.slice(2));
    copy.leaf = parent.leaf;
    const [before, after] = [await eventsOf(parent), await eventsOf(copy.user('Now in cents'))];
    expect(prompts(fold(after))).toEqual(['Store prices', 'Now in cents']);
    expect(ids(after).filter((id) => ids(before).includes(id))).toEqual([]);
  });

  it('gives the same events however it is cut into reads', async () => {
    const step = fc.record({ back: fc.option(fc.nat()), kind: fc.constantFrom('prompt', 'edit', 'label', 'clear') });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 15 }), fc.array(fc.nat()), async (steps, cuts) => {
      const session = new OmpSession().user('Start');
      for (const { back, kind } of steps) {
        if (back !== null && back % 3 === 0)
          session.leaf = session.entries[2 + (back % (session.entries.length - 2))].id;
        if (kind === 'prompt') session.user('A prompt é');
        else if (kind === 'edit') session.edit('a.ts');
        else session.add(kind === 'clear' ? 'reset_boundary' : kind);
      }
      const whole = Buffer.from(session.text());
      const path = saved('');
      const pieces = { events: [], cursor: undefined };
      for (const end of [...cuts.map((cut) => cut % whole.length).sort((a, b) => a - b), whole.length]) {
        writeFileSync(path, whole.subarray(0, end));
        const { events, cursor } = await readFile(path, pieces.cursor);
        Object.assign(pieces, { events: [...pieces.events, ...events], cursor });
      }
      expect(pieces.events).toEqual((await readFile(path)).events);
    });
    await fc.assert(property);
  });
});

describe('a file that changes', () => {
  it('gives only what is new, also after its title is written in place', async () => {
    const session = new OmpSession().user('First').edit('a.ts');
    const path = saved(session);
    const { cursor } = await readFile(path);
    expect((await readFile(path, cursor)).events).toEqual([]);
    Object.assign(session.entries[0], { title: 'Named', pad: ' '.repeat(165) });
    expect((await readFile(session.user('Second').save(path), cursor)).events).toMatchObject([{ text: 'Second' }]);
  });

  it.each([
    ['shrank', 'x'],
    ['grew', 'x'.repeat(9000)],
  ])('is read again, with the same ids, if it was rewritten and %s', async (_, replacement) => {
    const session = new OmpSession()
      .add('hologram')
      .user('First')
      .tool('bash', { command: 'make' }, 'log '.repeat(1000));
    const path = saved(session);
    const before = await readFile(path);
    session.entries.at(-1).message.content = [text(replacement)];
    const after = await readFile(session.user('Second').save(path), before.cursor);
    expect(after.events.filter(({ id }) => !ids(before.events).includes(id))).toMatchObject([{ text: 'Second' }]);
    expect([before.skipped.unknown, after.skipped.unknown]).toEqual([1, 0]);
  });

  it('leaves a half-written line for the next read', async () => {
    const whole = new OmpSession().user('First').user('Second').text();
    const path = saved(whole.slice(0, -20));
    const first = await readFile(path);
    appendFileSync(path, whole.slice(-20));
    expect([first.skipped.unfinished, (await readFile(path, first.cursor)).events]).toMatchObject([
      1,
      [{ text: 'Second' }],
    ]);
  });
});

describe('bad input', () => {
  it('is skipped and counted, and the entries after it keep their place', async () => {
    const session = new OmpSession().user('First').add('hologram', { depth: 3 }).user('Lost').user('Last');
    const lines = session.text().split('\n').with(4, '{"type":"message","id":').toSpliced(3, 0, '[1]', '');
    const { events, skipped } = await readFile(saved(lines.join('\n')));
    expect([prompts(fold(events)), skipped]).toEqual([['First', 'Last'], { damaged: 2, unknown: 1, unfinished: 0 }]);
  });

  it.each([
    ['a byte order mark', (clean) => `\uFEFF${clean}`],
    ['CRLF', (clean) => clean.replaceAll('\n', '\r\n')],
    ['no last newline', (clean) => clean.trimEnd()],
    ['blank lines', (clean) => clean.replaceAll('\n', '\n\n')],
  ])('such as %s changes nothing', async (_, change) => {
    const session = new OmpSession().user('First').edit('a.ts');
    for (const clean of [session.text(), session.asPi()])
      expect(await readFile(saved(change(clean)))).toMatchObject({
        events: await eventsOf(clean),
        skipped: NONE_SKIPPED,
      });
  });

  it("is not taken for a session if it is another harness's, or nobody's", async () => {
    const files = [new OmpSession().text(), new Transcript().user('Hi').reply('Hello').text(), '{"a":1}\n'];
    expect(await Promise.all(files.map((content) => reader.recognises(saved(content))))).toEqual([true, false, false]);
  });
});

describe("pi's first format", () => {
  const session = () =>
    new OmpSession()
      .user('Port the selector')
      .tool('edit', { path: 'selector.ts', oldText: 'a', newText: 'b' })
      .assistant([{ type: 'toolCall', id: 'b', name: 'write', arguments: { path: 'b.ts' } }], {
        stopReason: 'aborted',
      });

  it('gives prompts and edits, and no call that never ran', async () => {
    const state = await stateOf(session().asPi());
    expect([prompts(state), edited(state), state.openCalls]).toEqual([
      ['Port the selector'],
      ['/work/shop/selector.ts'],
      [],
    ]);
  });

  it('gives nothing twice once omp has opened the file and added ids', async () => {
    const old = session();
    const path = saved(old.asPi());
    const before = await readFile(path);
    const after = await readFile(old.user('Go on in omp').save(path), before.cursor);
    expect(after.events).toMatchObject([{ text: 'Go on in omp' }]);
  });
});

describe("a session's folder", () => {
  it("holds its subagents, whose edits count and whose prompts are not the user's", async () => {
    const path = saved(new OmpSession('main').user('Delegate it'));
    const folder = path.replace('.jsonl', '');
    const helper = new OmpSession().add('session_init').user('Write the docs').edit('docs.md');
    const file = helper.save(join(folder, 'Writer.jsonl'));
    expect(await reader.companions(path)).toEqual([file]);

    const { main } = (await readFile(file)).bySession;
    const state = fold(main);
    expect([prompts(state), edited(state), main[0].agent]).toEqual([[], ['/work/shop/docs.md'], 'Writer']);
  });

  it('holds spilled output, which is added to its result if it is still there', async () => {
    const shown = (number) => `first\nlast\n[raw output: artifact://${number}]`;
    const path = saved(
      new OmpSession().tool('bash', { command: 'a' }, shown(0)).tool('bash', { command: 'b' }, shown(1)),
    );
    mkdirSync(path.replace('.jsonl', ''));
    writeFileSync(path.replace('.jsonl', '/0.bash.log'), 'first\nmiddle\nlast\n');
    const results = (await readFile(path)).events.filter(({ kind }) => kind === 'result');
    expect(results.map(({ text }) => text)).toEqual([`${shown(0)}\n\n[From the full output]\nmiddle`, shown(1)]);
  });
});

it('passes over entries that are written a second time, read at once or later', async () => {
  const session = new OmpSession()
    .user('Fix the login')
    .edit('a.ts')
    .reply('Fixed.')
    .user('Now test it')
    .reply('Tested.');
  const path = saved(session);
  const first = await readFile(path);
  session.entries.push(...session.entries.slice(2, 5));
  session.user('And document it').save(path);
  const added = [expect.objectContaining({ text: 'And document it' })];
  expect((await readFile(path, first.cursor)).events).toEqual(added);
  expect((await readFile(path)).events).toEqual([...first.events, ...added]);
});

it('leaves the request in place when the user steers in mid-turn', async () => {
  const session = new OmpSession().user('Add the limiter to the API').edit('a.ts');
  session.message('user', { content: 'by the way, staging is down today', steering: true });
  expect((await stateOf(session)).request.text).toBe('Add the limiter to the API');
});

it('follows commands in the background to their ends', async () => {
  const session = new OmpSession();
  for (const [jobId, command] of [
    ['bg_1', 'npm test'],
    ['bg_2', 'npm run lint'],
    ['bg_3', 'npm run dev'],
  ])
    session.tool('bash', { command }, 'Started', { details: { async: { state: 'running', jobId, type: 'bash' } } });
  const content =
    '<system-notice>\n2 background jobs have completed.\n\n── Job bg_1 (npm test) ──\nnot ok 1\nCommand exited with code 1\n── Job bg_2 ──\nClean\n</system-notice>';
  session.add('custom_message', {
    customType: 'async-result',
    content,
    details: { jobs: [{ jobId: 'bg_1' }, { jobId: 'bg_2' }] },
  });
  expect(await stateOf(session)).toMatchObject({
    jobs: [{ key: 'bg_3' }],
    commands: [{ outcome: 'error' }, { outcome: 'ok' }],
    errors: [{ message: 'not ok 1' }],
  });
});

it.each([
  '{"type":"message"}',
  '{"type":"message","message":{"role":"user","content":"hi"}}',
  '{"type":"session","id":"7"}',
])("does not claim another tool's log for a line such as %s", async (line) =>
  expect(await reader.recognises(saved(`{"event":"start"}\n${line}\n`))).toBe(false),
);
