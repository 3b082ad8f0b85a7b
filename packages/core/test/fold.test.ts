import { describe, expect, it } from 'vitest';
import { fc } from '../../../test-support/seed.ts';
import { fold, inherit, SessionState } from '../src/index.ts';
import { edited, event, prompt, ran, read, reply, used } from './events.ts';

const texts = (state) => state.prompts.map(({ text }) => text);
const openErrors = (events) =>
  fold(events.flat())
    .errors.filter(({ cleared }) => !cleared)
    .map(({ subject }) => subject);

describe("the user's words", () => {
  const request = 'Move the session store to Redis and keep the API';

  it.each([
    'ok',
    'continue',
    'Yes, go ahead please',
    'weiter so',
    '继续',
    '続けてください',
    '계속해',
    'да, давай',
    '👍',
  ])('keeps the real request after %j', (short) =>
    expect(fold([prompt(request), prompt(short)]).request.text).toBe(request),
  );

  it.each(['把登录页面的按钮改成蓝色的', 'テストを修正してから再実行して', 'Исправь ошибку в форме входа', '/review'])(
    'takes %j for a new request',
    (text) => {
      const via = text.startsWith('/') ? 'command' : undefined;
      expect(fold([prompt(request), prompt(text, { via })])).toMatchObject({
        goal: { text: request },
        request: { text },
      });
    },
  );

  it('looks past a greeting for the goal, and keeps a short first request', () => {
    expect(fold([prompt('hi'), prompt(request)]).goal.text).toBe(request);
    expect(fold([prompt('Fix the login'), prompt(request)]).goal.text).toBe('Fix the login');
  });

  it('keeps the first prompt however many follow', () => {
    const state = fold([prompt(request), ...Array.from({ length: 300 }, (_, index) => prompt(`step ${index}`))]);
    expect([state.promptCount, texts(state)[0], texts(state).at(-1), state.prompts.length]).toEqual([
      301,
      request,
      'step 299',
      100,
    ]);
  });

  it('records what a short prompt refers to', () => {
    const shell = used('Bash', { type: 'command', command: 'npm run lint', byUser: true }, 'unknown');
    const { prompts } = fold([...shell, prompt('fix these'), reply('Fixed.\nShall I commit?'), prompt('yes')]);
    expect(prompts).toMatchObject([{ after: { command: 'npm run lint' } }, { answering: 'Shall I commit?' }]);
  });
});

describe('rewinds', () => {
  it("drop the turns taken back, with their tasks, edits and subagents' edits", () => {
    const kept = [prompt('first'), reply('done')];
    const dropped = [prompt('second'), event('tasks', { changes: [{ key: '1', title: 'Gone' }] }), ...edited('/a')];
    const delegated = edited('/b', 'ok', { agent: 'helper' });
    const state = fold([...kept, ...dropped, event('rewind', { to: kept[1].id }), prompt('third'), ...delegated]);
    expect([texts(state), state.tasks, state.files]).toEqual([['first', 'third'], [], []]);
  });

  it('can return to a branch that was abandoned, or to the very start', () => {
    const [a, b] = [prompt('a'), prompt('b')];
    const events = [a, b, event('rewind', { to: a.id }), prompt('c'), event('rewind', { to: b.id }), prompt('d')];
    expect(texts(fold(events))).toEqual(['a', 'b', 'd']);
    expect(texts(fold([...events, event('rewind', { to: null }), prompt('e')]))).toEqual(['e']);
    expect(texts(fold([a, b, event('rewind', { to: 'unknown' })]))).toEqual(['a', 'b']);
  });
});

describe('errors', () => {
  it.each([
    ['npm test', 'npm test'],
    ['go build ./adapters/scan/...', 'go build ./...'],
    ['go test -run TestOne ./scan', 'go test ./... 2>&1 | tail -5'],
    ['uv run pytest tests/unit/test_a.py', 'python -m pytest tests/'],
    ['pytest tests/test_a.py', 'cd tests && pytest test_a.py'],
    ['ruff check src/a.py', 'ruff check .'],
    ['npx vitest run src/a.test.ts', 'npm test'],
    ['cargo test -p scan', 'make test'],
    ['npm run test', 'npm test'],
    ['pytest tests/test_a.py::test_one -v', 'pytest tests/test_a.py'],
    ['cd api && CI=1 go test ./... 2>&1', 'go test ./...'],
    ['git add -A && git commit -m "one"', 'git add src && git commit -m "$(cat <<EOF\ntwo; three\nEOF\n)"'],
  ])('a failure of %j is cleared by %j', (failed, passed) => {
    expect(openErrors([ran(failed, 'error'), ran(passed, 'ok')])).toEqual([]);
  });

  it.each([
    ['pytest', 'pytest tests/test_a.py', ''],
    ['npm test', 'npm run lint', ''],
    ['npm test', 'npm test; echo finished', ''],
    ['go test ./...', 'go test -run "TestOne" ./...', ''],
    ['go build ./...', 'go build ./scan/...', ''],
    ['pytest', 'npm test', ''],
    ['make test', 'make', ''],
    ['cd api && npm test', 'cd web && npm test', ''],
  ])('a failure of %j is not cleared by %j', (failed, passed, output) => {
    expect(openErrors([ran(failed, 'error'), ran(passed, 'ok', output)])).toEqual([failed]);
  });

  it('quotes the telling lines of a long output, and ignores a file that could not be read', () => {
    const output = `${'collecting\n'.repeat(50)}\x1b[31mFAILED\x1b[0m test_a\n${'teardown\n'.repeat(50)}`;
    expect(fold([...ran('pytest', 'error', output), ...read('/missing', 'error')]).errors).toMatchObject([
      { message: 'FAILED test_a' },
    ]);
  });
});

it('records files, git, helpers, refusals, decisions and compactions', () => {
  const state = fold([
    ...[read('/a'), edited('/a'), edited('/failed', 'error'), edited('/delegated', 'ok', { agent: 'helper' })].flat(),
    ...ran('git -C . commit -m x', 'ok', '[main 1a2b3c4] Add the limiter\n 1 file changed'),
    ...[ran('echo git push', 'ok'), ran('git stash list', 'ok'), ran('rm -r data', 'denied')].flat(),
    ...used('Skill', { type: 'skill', name: 'review' }),
    ...used('Agent', { type: 'agent', name: 'Explore', task: 'Find the routes' }),
    ...used('mcp__db__query', { type: 'mcp', server: 'db' }),
    event('decision', { question: 'Which store?', answer: 'Redis' }),
    event('compaction'),
  ]);
  expect(SessionState.parse(state)).toMatchObject({
    files: [{ path: '/a', reads: 1, edits: 1 }, { path: '/delegated' }],
    git: [{ operation: 'commit', summary: '[main 1a2b3c4] Add the limiter' }],
    blocked: [{ subject: 'rm -r data' }],
    skills: ['review'],
    agents: [{ name: 'Explore' }],
    mcpServers: ['db'],
    decisions: [{ answer: 'Redis' }],
    compactions: 1,
  });
});

it('never lets reading push out an edited file', () => {
  const state = fold([...edited('/kept'), ...Array.from({ length: 1500 }, (_, index) => read(`/r${index}`)).flat()]);
  expect([state.files[0].path, state.files.length < 250]).toEqual(['/kept', true]);
});

it("remembers finished tasks from replaced lists, and keeps a successor's task numbers apart", () => {
  const tasks = (changes, replace) => event('tasks', { changes, replace });
  const before = fold([
    tasks([{ key: '1', title: 'Old', status: 'done' }]),
    tasks([{ key: '1', title: 'Open' }], true),
  ]);
  const after = fold([tasks([{ key: '1', title: 'New' }])], inherit(before));
  expect([after.done, after.tasks.map(({ title }) => title)]).toEqual([['Old'], ['Open', 'New']]);
});

it('gives the same state in any split of batches, and changes no earlier state', () => {
  const name = fc.constantFrom('a', 'b', 'npm test', 'Please do the next part of it');
  const outcome = fc.constantFrom('ok', 'error', 'denied');
  const step = fc.oneof(
    name.map((text) => [prompt(text)]),
    name.map((text) => [reply(`${text}?`)]),
    fc.tuple(name, outcome).map(([command, how]) => ran(command, how)),
    fc.tuple(name, outcome).map(([path, how]) => edited(path, how)),
    fc
      .tuple(name, fc.constantFrom('active', 'done', 'removed'))
      .map(([key, status]) => [event('tasks', { changes: [{ key, status }] })]),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: 'max' }), fc.nat(), (steps, cut) => {
      const events = steps.flat();
      const at = cut % (events.length + 1);
      const first = fold(events.slice(0, at));
      const copy = structuredClone(first);
      expect(fold(events.slice(at), first)).toEqual(fold(events));
      expect(first).toEqual(copy);
    }),
  );
});
