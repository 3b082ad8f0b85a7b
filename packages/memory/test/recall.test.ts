import { describe, expect, it } from 'vitest';
import { digest, findKnownFix, recall, timeline } from '../src/index.ts';
import { addSession, archiveOf, at, command, edit, openArchive, place, prompt, reply } from './support.ts';

const PAST = [
  'We chose exponential backoff for webhook retries',
  '缓存失效是因为时区',
  '認証エラーの原因は時計',
  '배포 스크립트 수정',
  'Update the readme',
];
const recalled = async (archive, text, options) =>
  (await recall(archive, text, { project: 'shop', sessionId: 'now', ...options })).map(({ id }) => id);

describe('recall', () => {
  it.each([
    ['Remember what we chose for webhook retries?', ['0']],
    ['Webhook retries are failing. What was it last time?', ['0']],
    ['之前缓存失效是什么原因', ['1']],
    ['前回の認証エラーの原因は？', ['2']],
    ['지난번 배포 스크립트', ['3']],
    ['Add webhook retries', []],
    ['Remember to test the webhook retries', []],
    ['Fix this:\n```\nlast time webhook retries\n```', []],
    ['Remember how we did the Kubernetes ingress certificate update?', []],
    ['Remember?', []],
  ])('answers %j with %j', async (text, ids) => {
    expect(await recalled(await archiveOf(...PAST), text)).toEqual(ids);
  });

  it('takes more cues as plain text, and stays in its project', async () => {
    const archive = await archiveOf(...PAST);
    expect(await recalled(archive, 'Damals (?) webhook retries', { cues: ['damals (?)'] })).toEqual(['0']);
    expect(await recalled(archive, 'Remember the webhook retries?', { project: 'blog' })).toEqual([]);
  });

  it('never repeats what the context holds, until a compaction has dropped it', async () => {
    const archive = await archiveOf(...PAST);
    const ask = (sessionId) => recalled(archive, 'Remember the webhook retries?', { sessionId });
    await addSession(archive, 'fork', [prompt('copy', PAST[0])], { project: 'blog' });
    await archive.store.addRecall({ to: 'told', deliveredAt: at, ids: ['0'] });
    await archive.addReceipt({ from: 's0', to: 'heir', text: `Goal: ${PAST[0]}` }, place);
    for (const sessionId of ['s0', 'fork', 'told', 'heir']) expect(await ask(sessionId)).toEqual([]);
    await addSession(archive, 's0', [{ id: 'c', at, kind: 'compaction' }]);
    expect(await ask('s0')).toEqual(['0']);
  });
});

describe('a known fix', () => {
  const error = (folder, line) =>
    `Exit code 1\n${folder}/a.ts:${line}: Error: Cannot find module '${folder}/config.js'\n1 failed`;
  const failure = command('fail', 'npm test', error('/shop', 3), 'error');
  async function fixAfter(events, output = error('/home/me/shop-2', 91), sessionId = 'now') {
    const archive = await openArchive();
    await addSession(archive, 's', [...failure, ...events]);
    return findKnownFix(archive, output, { place, sessionId });
  }
  const mended = [
    ...command('look', 'cat a.ts'),
    ...edit('e', '/shop/a.ts'),
    ...command('gen', 'npm run build'),
    ...command('pass', 'npm test'),
  ];

  it('is what was done between a failure and its success, whatever the folder and line', async () => {
    expect(await fixAfter(mended)).toMatchObject({
      id: 'fail-result',
      files: ['/shop/a.ts'],
      commands: ['npm run build'],
    });
  });

  it('may be the same command, changed', async () => {
    expect(await fixAfter(command('pass', 'CI=1 npm test'))).toMatchObject({ commands: ['CI=1 npm test'] });
  });

  it('is not given for luck, a failure never got past, another error, or the same session', async () => {
    expect([
      await fixAfter(command('pass', 'npm test')),
      await fixAfter(edit('e', '/shop/a.ts')),
      await fixAfter(command('piped', 'npm test | tail', 'Error: still broken')),
      await fixAfter(mended, "Exit code 1\nError: Cannot find module 'zod'\n1 failed"),
      await fixAfter(mended, undefined, 's'),
    ]).toEqual(Array(5).fill(undefined));
  });
});

describe('views', () => {
  async function worked() {
    const archive = await openArchive();
    const later = (events) => events.map((event) => ({ ...event, at: '2026-02-01T00:00:00.000Z' }));
    const decision = { id: 'd', at, kind: 'decision', question: 'Cents or floats?', answer: 'Cents' };
    await addSession(archive, 'one', [
      ...[
        prompt('p1', 'Add a cart to the shop front'),
        ...edit('e1', '/shop/src/cart.ts'),
        ...edit('e2', '/shop/src/cart.ts'),
        decision,
      ],
      ...[
        prompt('p2', 'Now the tax'),
        ...edit('e3', '/shop/src/cart.ts', '', 'denied'),
        ...edit('e4', '/shop/src/tax.ts'),
      ],
    ]);
    await addSession(
      archive,
      'two',
      later([prompt('p3', 'Fix the totals in the cart'), reply('r', 'OK'), ...edit('e5', '/shop-2/src/cart.ts')]),
      { worktree: '/shop-2' },
    );
    return archive;
  }

  it('trace a file to the requests that changed it', async () => {
    expect(await timeline(await worked(), { file: 'src/cart.ts' })).toMatchObject([
      { sessionId: 'two', request: { text: 'Fix the totals in the cart' }, edits: ['e5'] },
      { sessionId: 'one', request: { id: 'p1' }, edits: ['e1', 'e2'], files: ['/shop/src/cart.ts'] },
    ]);
  });

  it("sum up a project's goals, decisions and key files across worktrees", async () => {
    expect(await digest(await worked(), place)).toMatchObject({
      sessions: [{ goal: 'Fix the totals in the cart' }, { decisions: ['Cents or floats? → Cents'] }],
      files: [{ path: 'src/cart.ts', sessions: 2, edits: 3 }, { path: 'src/tax.ts' }],
    });
  });
});
