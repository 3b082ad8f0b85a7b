import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Event } from '@carryon/core';
import { expect, it } from 'vitest';
import { opencodeReader } from '../src/node/sessions/reader.ts';
import { Store, text, tool } from './store.ts';

/** Returns a function that gives what is new since its last call. */
function following({ env, path: database }, path = database) {
  let cursor;
  return async () => {
    const chunks = [];
    for await (const chunk of opencodeReader(env).read(path, cursor)) chunks.push(chunk);
    cursor = chunks.at(-1)?.cursor ?? cursor;
    return Object.assign(
      chunks.flatMap(({ events }) => events.map((event) => Event.parse(event))),
      { chunks },
    );
  };
}
const brief = (events) =>
  Array.from(events, ({ kind, topic, outcome, via, text, action }) =>
    [topic ?? outcome ?? via ?? kind, text ?? action?.command].filter(Boolean).join(' '),
  );
const own = (mark) => ({ metadata: { carryon: mark } });

it('takes for a prompt only what a person typed', async () => {
  const store = new Store();
  store
    .session('ses_a', { permission: [{ permission: 'question', action: 'deny' }] })
    .user(text('"Add \\"tax\\" now"'), text('A file', { synthetic: true }), text('A baton', { synthetic: true }))
    .user(text('A status', { ignored: true }))
    .user(text('Keep going', own({ own: 'prompt' })))
    .user(text('A long template', own({ typed: '/review main' })))
    .user(text('/carryon:handoff now'))
    .user(text('The following tool was executed by the user', { synthetic: true }))
    .model([tool('bash', { command: 'ls' }, { output: 'a' })]);
  const events = await following(store)();
  expect(brief(events)).toEqual([
    'prompt Add "tax" now',
    'agent Keep going',
    'command /review main',
    'command /carryon:handoff now',
    'call ls',
    'unknown a',
  ]);
  expect(events.at(-2).action.byUser).toBe(true);
  expect(events.chunks[0].session).toEqual({ id: 'ses_a', cwd: '/shop', headless: true });
});

it("gives calls' outcomes and consequences, without carryon's notes or restored values", async () => {
  const store = new Store();
  const feedback = 'The user rejected permission to use this specific tool call with the following feedback: not yet';
  store
    .session('ses_a')
    .model([
      tool(
        'bash',
        { command: 'make' },
        { output: 'No\n\n<carryon-note>\nA fix\n</carryon-note>', metadata: { exit: 2 } },
      ),
      tool('bash', { command: 'git push' }, { error: feedback }),
      tool('apply_patch', { patchText: 'real' }, own({ input: { patchText: '*** Add File: a b.ts\n+held' } })),
      tool('todowrite', { todos: [{ content: 'Add tax', status: 'in_progress' }] }),
      tool('question', { questions: [{ question: 'Which?' }] }, { metadata: { answers: [['Flat']] } }),
    ]);
  const events = await following(store)();
  expect(brief(events.slice(0, 5))).toEqual([
    'call make',
    'error No',
    'call git push',
    `denied ${feedback}`,
    'feedback not yet',
  ]);
  expect(events[1].call).toBe(events[0].id);
  expect(events[5].action).toEqual({ type: 'edit', paths: ['/shop/a b.ts'] });
  expect(JSON.stringify(events)).not.toContain('real');
  expect([events[9], events[12]]).toMatchObject([{ changes: [{ status: 'active' }] }, { answer: 'Flat' }]);
});

it('follows a row that changes, a kill, an undo and a compaction', async () => {
  const store = new Store();
  const next = following(store);
  const unfinished = () => ({ time: { created: store.now + 1 } });
  const session = store.session('ses_a').user(text('Build it'));
  session.model([text('Half a sen'), tool('bash', { command: 'make' }, { status: 'running' })], unfinished());
  expect(brief(await next())).toEqual(['prompt Build it', 'call make']);
  expect(brief(await next())).toEqual([]);

  session.user(text('Go on')).model([text('Built')]);
  const kept = await next();
  expect(brief(kept)).toEqual([
    'prompt Build it',
    'reply Half a sen',
    'call make',
    'interrupted',
    'prompt Go on',
    'reply Built',
  ]);

  session.user(text('A mistake'));
  await next();
  store.database.prepare('update session set revert = ?').run(JSON.stringify({ messageID: `msg_${store.now}` }));
  expect((await next()).at(-1)).toMatchObject({ kind: 'rewind', to: kept.at(-1).id });
  store.database.exec(`delete from message where id = 'msg_${store.now}'; update session set revert = null`);
  session
    .user({ type: 'compaction', auto: true })
    .model([text('So far\n\n<carryon-note>\nA baton\n</carryon-note>')], { summary: true });
  expect(brief(await next())).toEqual(['compaction', 'summary So far']);
});

function withSubagent() {
  const store = new Store();
  const main = store.session('ses_a').user(text('Look'));
  main.model([
    tool(
      'task',
      { subagent_type: 'explore', description: 'Find' },
      { output: '<task>\n<task_result>\nFound\n</task_result>\n</task>', metadata: { sessionId: 'ses_b' } },
    ),
  ]);
  store
    .session('ses_b', { parent: 'ses_a' })
    .user(text('Find it'))
    .model([text('It is here')]);
  return store;
}

it("puts a subagent's work in its session, at its call", async () => {
  const events = await following(withSubagent())();
  expect(events.chunks.map(({ session }) => session.id)).toEqual(['ses_a']);
  expect(brief(events)).toEqual(['prompt Look', 'call', 'agent Find it', 'reply It is here', 'ok Found']);
  expect(Array.from(events, ({ agent }) => agent)).toEqual([undefined, undefined, 'ses_b', 'ses_b', undefined]);
});

it.each([
  ['1.1', false, String],
  ['the oldest', true, String],
  ['1.1, as an editor on Windows saves it', false, (json) => `\uFEFF${json.replaceAll('\n', '\r\n')}`],
])('gives the same events from the files of %s', async (_, isOldest, encode) => {
  const store = withSubagent();
  const folder = store.saveAsFiles(isOldest, encode);
  expect(
    opencodeReader(store.env)
      .folders()
      .some((each) => folder.startsWith(each)),
  ).toBe(true);
  expect([...(await following(store, join(folder, 'ses_a.json'))())]).toEqual([...(await following(store)())]);
  expect(await following(store, join(folder, 'ses_b.json'))()).toHaveLength(0);
});

it('counts a damaged or unknown part, and reads the rest', async () => {
  const store = new Store();
  store
    .session('ses_a')
    .user(text('Look'))
    .model(['{"type":', { type: 'hologram' }, text('Seen')]);
  const events = await following(store)();
  expect([brief(events), events.chunks[0].skipped]).toMatchObject([
    ['prompt Look', 'reply Seen'],
    { damaged: 1, unknown: 1 },
  ]);
});

it('takes neither credentials nor another database for sessions', async () => {
  const store = new Store();
  const reader = opencodeReader(store.env);
  const others = ['auth.json', 'other.db'].map((name) => join(store.folder, name));
  for (const path of others) writeFileSync(path, '{}');
  expect(await Promise.all([store.path, ...others].map(reader.recognises))).toEqual([true, false, false]);
  expect(reader.folders().filter((folder) => others[0].startsWith(folder))).toEqual([]);
});
