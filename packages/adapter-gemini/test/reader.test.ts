import { dirname, join } from 'node:path';
import { addSkipped, fold, NONE_SKIPPED } from '@carryon/core';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { commandPrompt, continuation, hookContext } from '../src/prompts.ts';
import { MASKED } from '../src/results.ts';
import { geminiReader } from '../src/sessions/reader.ts';
import {
  CWD,
  called,
  compression,
  context,
  header,
  jsonl,
  LOG,
  note,
  printed,
  SESSION,
  said,
  shownAs,
  user,
} from './logs.ts';

const CHATS = '../home/.gemini/tmp/shop/chats';
const reader = geminiReader({});

async function readFile(path) {
  const read = { events: [], skipped: NONE_SKIPPED, session: undefined, cursor: undefined };
  for await (const { events, skipped, session, cursor } of reader.read(path, undefined))
    Object.assign(read, {
      events: [...read.events, ...events],
      skipped: addSkipped(read.skipped, skipped),
      session,
      cursor,
    });
  return read;
}
const read = (...records) => readFile(new Scratch().write(join(CHATS, LOG), jsonl([header(), context(), ...records])));
const eventsOf = async (kind, ...records) => (await read(...records)).events.filter((event) => event.kind === kind);
const prompts = async (...records) => (await eventsOf('prompt', ...records)).map(({ text }) => text);

it('takes for a prompt only what a person typed', async () => {
  expect(
    await prompts(
      user('<hook_context>A baton</hook_context>'),
      user('<hook_context>A baton</hook_context>\n\nAdd tax.', '<hook_context>More</hook_context>'),
      shownAs('See @a.txt', 'See @a.txt', '\n--- Content from referenced files ---'),
      shownAs('See @a.txt', "Another hook's continuation"),
      user(continuation('carryon autopilot, loop 2')),
      user('Please continue.'),
      user(commandPrompt('/carryon:handoff ', 'Write it.')),
      user(commandPrompt('/carryon:autopilot SPEC.md', 'Follow the note.')),
      shownAs('/review cart', 'Review the cart thoroughly.'),
      user('Why does <state_snapshot> show up?'),
    ),
  ).toEqual([
    'Add tax.',
    'See @a.txt',
    '/carryon:autopilot SPEC.md',
    '/review cart',
    'Why does <state_snapshot> show up?',
  ]);
});

it("gives a command of the user's, and leaves out the turn of a relay", async () => {
  const escaped = 'I ran the following shell command:\n```sh\nls x\n```\n\nThis produced the following result:\n```\n';
  const { events } = await read(
    user(`${escaped}Command exited with code 2.\nNo x\n\`\`\``),
    user(commandPrompt('/carryon:relay', '')),
    said('Relaying.'),
  );
  expect(events).toMatchObject([
    { action: { command: 'ls x', byUser: true } },
    { call: events[0].id, outcome: 'error' },
  ]);
});

it.each([
  [{ output: printed('fine') + hookContext('A baton') }, 'success', 'ok', 'fine'],
  [{ output: printed('Exit Code: 1\nwas printed') }, 'success', 'ok', 'Exit Code: 1\nwas printed'],
  [{ output: printed('No', '\nExit Code: 3') }, 'success', 'error', 'No\nExit Code: 3'],
  [{ error: MASKED + printed('{{KEY_1}}') + hookContext('A note') }, 'error', 'ok', '{{KEY_1}}'],
  [{ error: MASKED + printed('{{KEY_1}}', '\nExit Code: 3') }, 'error', 'error', '{{KEY_1}}\nExit Code: 3'],
  [{ error: 'Tool execution blocked: No.' }, 'error', 'denied', 'Tool execution blocked: No.'],
  [{ error: '[Operation Cancelled] Reason: User denied execution.' }, 'cancelled', 'denied', expect.any(String)],
  [{ error: '[Operation Cancelled] Reason: User cancelled operation' }, 'cancelled', 'interrupted', expect.any(String)],
])('reads the result %j', async (response, status, outcome, text) => {
  const records = called('run_shell_command', { command: 'x' }, response, status);
  expect(await eventsOf('result', records)).toMatchObject([{ outcome, text }]);
});

it("gives a response's tokens once, and what an edit wrote without its instruction", async () => {
  const edit = { file_path: 'cart.ts', instruction: 'Raise it', old_string: 'tax = 0', new_string: 'tax = 2' };
  const { events } = await read(user('Add tax.'), called('replace', edit));
  expect(events.filter(({ usage }) => usage)).toMatchObject([{ kind: 'call', usage: { contextTokens: 900 } }]);
  expect(JSON.stringify(fold(events))).toContain('"+ tax = 2"');
});

it('gives tasks, answers, and a plan as it was last edited', async () => {
  const todos = [
    { description: 'Tax', status: 'completed' },
    { description: 'Shipping', status: 'in_progress' },
  ];
  const { events } = await read(
    called('write_todos', { todos }),
    called('ask_user', { questions: [{ question: 'Which rate?' }] }, { output: '{"answers":{"0":"20%"}}' }),
    called('write_file', { file_path: '/plans/tax.md', content: 'Add 10%.' }),
    called('replace', { file_path: '/plans/tax.md', old_string: '10%', new_string: '20% in $&' }),
    called(
      'exit_plan_mode',
      { plan_filename: 'tax.md' },
      { output: 'Plan rejected. User feedback: Too high.\n\nRevise.' },
    ),
  );
  expect(events.filter(({ kind }) => kind !== 'call' && kind !== 'result')).toMatchObject([
    { changes: [{ title: 'Tax', status: 'done' }, { status: 'active' }] },
    { question: 'Which rate?', answer: '20%' },
    { kind: 'plan', text: 'Add 20% in $&.', status: 'rejected' },
    { kind: 'prompt', text: 'Too high.', via: 'feedback' },
  ]);
});

describe('history that changes', () => {
  it('follows a rewind to the copy of a prompt back to the prompt itself', async () => {
    const [first, second] = [
      [user('One'), said('1')],
      [user('Two'), said('2')],
    ];
    const compressed = compression(...second);
    const { events } = await read(first, second, compressed, { $rewindTo: compressed[3].id });
    expect(events.map(({ kind }) => kind).join()).toBe('prompt,reply,prompt,reply,compaction,notice,rewind');
    expect(events.at(-1).to).toBe(events[1].id);
  });

  it('keeps a turn that Gemini CLI takes back because it was interrupted', async () => {
    const prompt = user('Add tax.');
    const records = [prompt, called('write_file', { file_path: 'a' }), note('info', 'Request cancelled.')];
    const { events } = await read(...records, { $rewindTo: prompt.id });
    expect(events.at(-1)).toMatchObject({ topic: 'interruption' });
  });

  it("reads on if the patch that ends a compression's copies is lost", async () => {
    const later = { ...user('Later'), timestamp: '2026-04-01T10:00:00Z' };
    expect(await prompts(compression(user('A copy')).slice(0, -1), later)).toEqual(['Later']);
  });

  it("keeps none of the session's text in its cursor", async () => {
    const { cursor } = await read(user('hunter2'), called('write_file', { content: 'hunter2' }, { output: 'hunter2' }));
    expect(JSON.stringify(cursor)).not.toContain('hunter2');
  });
});

describe('the files of a session', () => {
  it('name its folder, in a file beside them or by its hash', async () => {
    expect((await read()).session).toEqual({ id: SESSION, cwd: CWD });
    const scratch = new Scratch();
    scratch.write(join(CHATS, '../.project_root'), '/moved\n');
    expect((await readFile(scratch.write(join(CHATS, LOG), jsonl([header()])))).session.cwd).toBe('/moved');
  });

  it("are read in the order of their writing, and then the subagents'", async () => {
    const scratch = new Scratch();
    const [first, relayed] = [LOG, LOG.replace('-5e55', '-1-5e55')].map((name) => scratch.write(join(CHATS, name), ''));
    const helper = [header({ sessionId: 'helper', kind: 'subagent' }), user('A task'), said('Found it.')];
    const agent = scratch.write(join(CHATS, SESSION, 'helper.jsonl'), jsonl(helper));
    scratch.write(join(CHATS, 'session-2026-04-01T09-00-0therid0.jsonl'), '');
    expect(await reader.companions(first)).toEqual([relayed, agent]);
    expect(reader.pick([agent, relayed, join(dirname(first), 'logs.json'), first])).toEqual([first, relayed]);
    expect(await readFile(agent)).toMatchObject({ session: { id: SESSION }, events: [{ agent: 'helper' }] });
  });

  it('are read on if the first line is damaged', async () => {
    const scratch = new Scratch();
    const path = scratch.write(join(CHATS, LOG), `{"sess\n${jsonl([user('Add tax.'), said('Done.')])}`);
    expect(await reader.recognises(path)).toBe(true);
    expect(await readFile(path)).toMatchObject({ events: { length: 2 }, skipped: { damaged: 1 } });
  });
});

describe('an older document', () => {
  const messages = [user('Add tax.'), called('replace', { file_path: `${CWD}/cart.ts` })[2], said('Done.')];
  const text = JSON.stringify({ ...header(), messages }, null, 2);
  const saved = (content, scratch = new Scratch()) => scratch.write(join(CHATS, LOG.slice(0, -1)), content);

  it('gives what its log would, however it was saved', async () => {
    const path = saved(`\uFEFF${text.replaceAll('\n', '\r\n')}`);
    const { events, session } = await read(messages);
    expect(await reader.recognises(path)).toBe(true);
    expect(await readFile(path)).toMatchObject({ events, session, skipped: NONE_SKIPPED });
  });

  it('gives all before the place where it was cut off, and counts what it does not know', async () => {
    const cut = text.replace('"messages": [', '"messages": [{"id": "a", "type": "hologram"},');
    const { events, skipped } = await readFile(saved(cut.slice(0, cut.indexOf('"content": "Done'))));
    expect([events.map(({ kind }) => kind), skipped]).toEqual([
      ['prompt', 'call', 'result'],
      { damaged: 1, unknown: 1, unfinished: 0 },
    ]);
  });

  it('is left for the log that a resume has copied it to', async () => {
    const scratch = new Scratch();
    scratch.write(join(CHATS, LOG), jsonl([header(), messages]));
    expect((await readFile(saved(text, scratch))).events).toEqual([]);
  });
});
