import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fold, NONE_SKIPPED } from '@carryon/core';
import { abandonedEvents } from '@carryon/core/internal';
import { describe, expect, it } from 'vitest';
import { madeUpPassword } from '../../../test-support/secrets.ts';
import { codexReader } from '../src/rollout/reader.ts';
import {
  CWD,
  call,
  chunk,
  compacted,
  context,
  event,
  eventsOf,
  Home,
  id,
  item,
  meta,
  output,
  patchOf,
  printed,
  prompt,
  read,
  response,
  said,
  tokens,
  told,
  typed,
} from './rollouts.ts';

const texts = (events, kind = 'prompt') => events.filter((each) => each.kind === kind).map(({ text }) => text);
const live = (events) => events.filter((each) => !abandonedEvents(events).has(each.id));

/** Each call's action, with the outcome and text of each of its results. */
const steps = (events) =>
  events
    .filter(({ kind }) => kind === 'call')
    .map(({ id, tool, action }) => [
      action?.command ?? (action?.paths ? `${action.type} ${action.paths}` : tool),
      ...events.filter(({ call }) => call === id).map(({ outcome, text }) => `${outcome}: ${text}`),
    ]);

const TAX = patchOf('*** Update File: cart.ts\n@@\n-net\n+net * 1.2\n*** Add File: docs/tax.md\n+Tax');
const exited = (exit_code, text) => JSON.stringify({ chunk_id: '1', exit_code, output: text });

describe('a prompt', () => {
  it.each([typed, prompt])('is only what a person typed', async (form) => {
    const events = await eventsOf(
      told('# AGENTS.md instructions for /home/dev/shop\n\nUse cents.'),
      told('<skill>\nA skill\n</skill>'),
      told('<hook_prompt>Keep going.</hook_prompt>'),
      form('<environment_context>\n</environment_context>'),
      form('$carryon:handoff'),
      form('# Context from my IDE setup:\n\n## Open tabs:\n- cart.ts\n\n## My request for Codex:\nAdd tax.\n'),
      form('<div> is misplaced'),
      form('Again'),
      form('Again'),
    );
    expect(texts(events)).toEqual(['Add tax.', '<div> is misplaced', 'Again', 'Again']);
    expect(new Set(events.map(({ id }) => id)).size).toBe(4);
  });

  it('is not what Codex asks its reviewer', async () => {
    const [entered, exited] = [event({ type: 'entered_review_mode' }), event({ type: 'exited_review_mode' })];
    expect(texts(await eventsOf(entered, typed('Review the changes.'), exited, typed('Fix it.')))).toEqual(['Fix it.']);
  });

  it('in mid-turn is an aside', async () => {
    const [begun, over] = [event({ type: 'task_started' }), event({ type: 'task_complete' })];
    const events = await eventsOf(begun, typed('One'), typed('Two'), over, begun, typed('Three'));
    expect(events.map(({ aside }) => aside)).toEqual([undefined, true, undefined]);
  });
});

describe('direct calls', () => {
  it('have their actions and outcomes, once, whatever else records them', async () => {
    const events = await eventsOf(
      call('a', 'exec_command', { cmd: "sed -n '1,80p' cart.ts", workdir: `${CWD}/src` }),
      output('a', chunk('exited with code 0', 'net')),
      call('b', 'exec_command', { cmd: 'npm test' }),
      event({ type: 'exec_command_end', call_id: 'b', command: ['zsh', '-lc', 'npm test'], exit_code: 1 }),
      output('b', chunk('exited with code 1', '1 failed')),
      call('c', 'apply_patch', TAX),
      event({ type: 'patch_apply_end', call_id: 'c', success: true, changes: { [`${CWD}/cart.ts`]: {} } }),
      output('c', JSON.stringify({ output: 'Success.', metadata: { exit_code: 0 } })),
      call('d', 'apply_patch', patchOf('*** Delete File: old.ts')),
      output('d', 'apply_patch verification failed: no such file'),
      call('e', 'shell_command', { command: 'git push' }),
      output('e', 'exec command rejected by user'),
      call('f', 'shell_command', { command: 'make' }),
      output('f', 'Wall time: 3.0 seconds\naborted by user'),
      response({ type: 'function_call', call_id: 'g', namespace: 'mcp__db__', name: 'query', arguments: '{}' }),
      event({
        type: 'mcp_tool_call_end',
        call_id: 'g',
        invocation: { server: 'db', tool: 'query' },
        result: { Err: 'down' },
      }),
      output('g', 'down'),
      told('<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 0\nOutput:\na.ts\n</result>'),
    );
    expect(steps(events)).toEqual([
      [`read ${CWD}/src/cart.ts`, 'ok: net'],
      ['npm test', 'error: 1 failed'],
      [`edit ${CWD}/cart.ts`, 'ok: Success.'],
      [`edit ${CWD}/docs/tax.md`, 'ok: Success.'],
      [`edit ${CWD}/old.ts`, 'error: apply_patch verification failed: no such file'],
      ['git push', 'denied: exec command rejected by user'],
      ['make', 'interrupted: Wall time: 3.0 seconds\naborted by user'],
      ['mcp__db__query', 'error: down'],
      ['ls', 'ok: a.ts'],
    ]);
  });

  it('follow a command that outlasts its call to its end', async () => {
    const start = [
      call('a', 'exec_command', { cmd: 'npm test' }),
      output('a', chunk('running with session ID 7', 'RUN')),
    ];
    const poll = [call('b', 'write_stdin', { session_id: 7 }), output('b', chunk('exited with code 1', '1 failed'))];
    expect(fold(await eventsOf(start)).jobs).toHaveLength(1);
    const events = await eventsOf(start, poll);
    expect(steps(events)[0]).toEqual(['npm test', 'unknown: RUN', 'error: 1 failed']);
    expect([fold(events).jobs, JSON.stringify(fold(events).errors)]).toEqual([[], expect.stringContaining('1 failed')]);
  });

  it('give tasks and answers', async () => {
    const events = await eventsOf(
      call('a', 'update_plan', { plan: [{ step: 'Add tax', status: 'in_progress' }] }),
      output('a', 'Plan updated'),
      call('b', 'request_user_input', { questions: [{ id: 'rate', question: 'Which rate?' }] }),
      output('b', JSON.stringify({ answers: { rate: { answers: ['20%'] } } })),
    );
    expect([events[0], events.at(-1)]).toMatchObject([
      { kind: 'tasks', replace: true, changes: [{ title: 'Add tax', status: 'active' }] },
      { kind: 'decision', question: 'Which rate?', answer: '20%' },
    ]);
  });
});

describe('code mode', () => {
  const ran = (id, line, exit_code, aggregated_output) =>
    item('CommandExecution', {
      id,
      command: ['/bin/bash', '-lc', line],
      cwd: `file://${CWD}`,
      exit_code,
      aggregated_output,
    });
  const BOTH = 'const r = await Promise.all([tools.exec_command({cmd: "ls"}), tools.exec_command({cmd: `npm test`})]);';

  it("takes each result from Codex's record, in whatever order they end", async () => {
    const events = await eventsOf(
      call('a', 'exec', BOTH),
      ran('exec-2', 'npm test', 1, '1 failed'),
      ran('exec-1', 'ls', 0, 'a.ts'),
      printed('a', 'completed', 'a.ts 1 failed'),
      call('b', 'exec', 'for (const name of names) text(await tools.exec_command({cmd: "wc " + name}))'),
      ran('exec-3', 'wc a.ts', 0, '3'),
      printed('b', 'completed', '3'),
    );
    expect(steps(events)).toEqual([
      ['ls', 'ok: a.ts'],
      ['npm test', 'error: 1 failed'],
      ['exec', 'ok: '],
      ['wc a.ts', 'ok: 3'],
    ]);
  });

  it('has only the script to go by in a legacy rollout', async () => {
    const events = await eventsOf(
      call('a', 'exec', BOTH),
      printed('a', 'running with cell ID 4'),
      call('w', 'wait', { cell_id: '4' }),
      printed('w', 'completed', exited(0, 'a.ts'), exited(1, '1 failed')),
      call(
        'b',
        'exec',
        `const patch = ${JSON.stringify(patchOf('*** Delete File: a.ts'))}; await tools.apply_patch(patch)`,
      ),
      printed('b', 'failed', 'Script error:\napply_patch verification failed'),
      call('c', 'exec', 'await tools.exec_command({cmd: "sleep 60"})'),
    );
    expect(steps(events)).toEqual([
      ['ls', 'ok: a.ts'],
      ['npm test', 'error: 1 failed'],
      [`edit ${CWD}/a.ts`, 'error: apply_patch verification failed'],
      ['sleep 60'],
    ]);
  });
});

it('reads the oldest form, which has no envelope', async () => {
  const bare = (...records) => records.map(({ payload }) => payload);
  const home = new Home();
  const path = home.rollout(id(1), [
    { id: id(1), timestamp: '2025-08-01T09:00:00.000Z', instructions: null },
    { record_type: 'state' },
    bare(told(`<environment_context>\nCurrent working directory: ${CWD}\n</environment_context>`), told('Add tax.')),
    bare(call('a', 'shell', { command: ['apply_patch', patchOf('*** Add File: a.ts\n+a')] }), output('a', 'Done')),
    bare(call('b', 'shell', { command: ['bash', '-lc', `apply_patch <<'E'\n${patchOf('*** Delete File: b.ts')}E`] })),
    bare(call('c', 'shell', { command: ['rg', 'a b'] }), said('Added.')[1]),
  ]);
  const { events, session, skipped } = await read(path);
  expect([session.cwd, skipped]).toEqual([CWD, NONE_SKIPPED]);
  home.json(['ingest']);
  expect(home.json(['sessions', '--all']).sessions).toMatchObject([{ id: id(1), harness: 'codex' }]);
  expect([texts(events), texts(events, 'reply')]).toEqual([['Add tax.'], ['Added.']]);
  expect(steps(events)).toEqual([[`edit ${CWD}/a.ts`, 'ok: Done'], [`edit ${CWD}/b.ts`], ["rg 'a b'"]]);
});

it('counts a response once, and keeps the summary of a compaction', async () => {
  const events = await eventsOf(
    [context('gpt-5.4'), event({ type: 'token_count', info: null }), tokens(900)],
    [said('One'), tokens(900), said('Two'), compacted({ message: 'So far' })].flat(),
  );
  expect(events).toMatchObject([
    { usage: { model: 'gpt-5.4', contextTokens: 900 } },
    expect.not.objectContaining({ usage: expect.anything() }),
    { kind: 'compaction', tokensBefore: 900 },
    { topic: 'summary', text: 'So far' },
  ]);
});

describe('threads', () => {
  const TWO_TURNS = [meta(1), prompt('Add tax.'), prompt('Use floats.')];
  const history_base = { thread_id: id(1), end_ordinal_exclusive: 3 };

  it('are taken back by a legacy rewind', async () => {
    const back = (num_turns) => event({ type: 'thread_rolled_back', num_turns });
    const events = await eventsOf(
      typed('A'),
      typed('B'),
      typed('C'),
      back(0),
      back(2),
      typed('D'),
      back(1),
      typed('E'),
    );
    expect(texts(live(events))).toEqual(['A', 'E']);
  });

  it('go on in another file after each rewind', async () => {
    const home = new Home();
    const first = home.rollout(id(1), TWO_TURNS);
    const second = home.rollout(`${id(1)}_${id(2)}`, [meta(1, { history_base }), prompt('Use cents.'), prompt('Oops')]);
    const again = { history_base: { ...history_base, thread_id: id(2) } };
    const third = home.rollout(`${id(1)}_${id(3)}`, [meta(1, again), prompt('Test it.')]);
    expect(await codexReader({}).companions(third)).toEqual([first, second]);
    const all = (await Promise.all([first, second, third].map(read))).flatMap(({ events }) => events);
    const stored = [...new Map(all.map((each) => [each.id, each])).values()];
    expect(texts(live(stored))).toEqual(['Add tax.', 'Use cents.', 'Test it.']);
  });

  it("start with their parent's history after a fork, though that is archived", async () => {
    const home = new Home();
    home.rollout(id(1), TWO_TURNS, 'archived_sessions');
    const { events, session } = await read(home.rollout(id(2), [meta(2, { history_base }), prompt('Try euros.')]));
    expect([session.id, texts(events)]).toEqual([id(2), ['Add tax.', 'Try euros.']]);
  });

  it("give an older subagent's report once, though Codex records it twice", async () => {
    const status = { completed: 'The cart looks right.' };
    const reported = (name) => [
      call(name, 'wait_agent', { targets: [id(2)] }),
      output(name, JSON.stringify({ status: { [id(2)]: status } })),
      told(`<subagent_notification>${JSON.stringify({ agent_path: id(2), status })}</subagent_notification>`),
    ];
    const events = await eventsOf(reported('a'), call('b', 'send_input', { message: 'Again.' }), reported('c'));
    expect(events.filter(({ kind }) => kind === 'notice')).toHaveLength(2);
  });

  it("of subagents belong to the root's session, without the history that they copy", async () => {
    const home = new Home();
    const under = (parent) => ({ source: { subagent: { thread_spawn: { parent_thread_id: id(parent) } } } });
    const turn = (number) => event({ type: 'task_started', turn_id: id(number) });
    const root = home.rollout(id(1), [meta(1), turn(2), typed('Add tax.')]);
    const child = home.rollout(id(3), [
      meta(3, under(1)),
      meta(1),
      turn(2),
      typed('Add tax.'),
      turn(4),
      typed('Review.'),
    ]);
    const ownFrom = { ...under(3), subagent_history_start_ordinal: 3 };
    const grandchild = home.rollout(id(5), [meta(5, ownFrom), said('Copied'), said('Fine.')]);
    const guardian = home.rollout(id(6), [meta(6, { source: { subagent: { other: 'guardian' } } }), typed('Assess')]);

    expect(await codexReader({}).companions(root)).toEqual([child, grandchild]);
    expect(await Promise.all([child, grandchild, guardian].map(read))).toMatchObject([
      { session: { id: id(1) }, events: [{ kind: 'notice', agent: id(3), text: 'Review.' }] },
      { session: { id: id(1) }, events: [{ kind: 'reply', agent: id(5), text: 'Fine.' }] },
      { events: [] },
    ]);
  });
});

describe('in the archive', () => {
  it('no value from a secret file is kept, however it was read or written', async () => {
    const home = new Home();
    const values = Array.from({ length: 6 }, () => madeUpPassword().toLowerCase());
    const lines = values.map((value, index) => `NAME_${index}=${value}\n`);
    const path = home.rollout(id(1), [
      [meta(1), ...typed('Look at the settings.')],
      [
        call('a', 'exec_command', { cmd: 'nl -ba .env' }),
        output('a', chunk('exited with code 0', `     1\t${lines[0]}`)),
      ],
      [call('b', 'exec_command', { cmd: 'sleep 9; cat .env' }), output('b', chunk('running with session ID 7', ''))],
      [call('c', 'write_stdin', { session_id: 7 }), output('c', chunk('exited with code 0', lines[1]))],
      call('d', 'apply_patch', patchOf(`*** Update File: .env\n@@\n-${lines[2]}+${lines[3]}*** Add File: a.ts\n+a`)),
      call('e', 'exec', 'for (const cmd of ["ls", "cat .env"]) text((await tools.exec_command({cmd})).output)'),
      printed('e', 'completed', 'a.ts', lines[4]),
      call(
        'f',
        'exec',
        'text(await tools.exec_command({cmd: "ls"})); text((await tools.exec_command({cmd: "cat .env"})).output)',
      ),
      printed('f', 'completed', exited(0, 'a.ts'), lines[5]),
    ]);
    home.json(['ingest']);
    const kept = home.carryon(['show', id(1), '--events', '--json']).stdout + JSON.stringify((await read(path)).cursor);
    expect(lines.filter((line) => !kept.includes(line.slice(0, 7)))).toEqual([]);
    expect(lines.filter((_, index) => kept.includes(values[index]))).toEqual([]);
  });

  it('a rollout that is then compressed adds nothing, and one that is cut short is reported', () => {
    const home = new Home();
    const path = home.rollout(id(1), [meta(1), typed('Add tax.')]);
    // A Zstandard frame that holds one block as it is.
    const text = readFileSync(path);
    const header = Buffer.from('28b52ffd0058000000', 'hex');
    header.writeUIntLE((text.length << 3) | 1, 6, 3);
    expect(home.json(['ingest'])).toMatchObject({ events: 1 });
    rmSync(path);
    writeFileSync(`${path}.zst`, Buffer.concat([header, text]));
    expect(home.json(['ingest'])).toMatchObject({ files: 1, events: 0, problems: [] });
    writeFileSync(`${path}.zst`, Buffer.concat([header, text.subarray(0, 50)]));
    const { stdout, stderr } = home.carryon(['ingest']);
    expect(stdout + stderr).toContain('.zst cannot be read');
  });
});
