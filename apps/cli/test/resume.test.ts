import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';

/** A past session of Claude Code's in a subfolder, and harnesses that only say how they were started. */
function setUp(...installed) {
  const scratch = new Scratch().initRepository();
  for (const name of ['claude', 'codex'])
    chmodSync(
      scratch.write(`../bin/${name}`, '#!/bin/sh\nprintf "%s\\n" "$(basename "$0")" "$PWD" "$@"\nexit 7\n'),
      0o755,
    );
  scratch.env.PATH = `${join(scratch.root, 'bin')}:${scratch.env.PATH}`;
  for (const name of installed) scratch.json(['install', name, '--yes']);

  const cwd = join(scratch.write('api/index.js', ''), '..');
  const transcript = new Transcript(undefined, { cwd }).user('Add tax to the cart.').reply('Added.');
  const id = transcript.sessionId;
  const path = transcript.save(join(scratch.claudeDir, 'projects/api', `${id}.jsonl`));
  scratch.json(['ingest']);
  const started = (...args) =>
    scratch
      .carryon(['resume', ...args])
      .stdout.trimEnd()
      .split('\n');
  return { scratch, cwd, id, path, transcript, started };
}

it('reopens a session in its own harness and folder, and passes on arguments and the exit status', () => {
  const { scratch, cwd, id, started } = setUp();
  expect(started('--', '--model', 'a b')).toEqual(['claude', cwd, '--resume', id, '--model', 'a b']);
  expect(scratch.carryon(['resume', id.slice(0, 8)], { cwd: scratch.home }).status).toBe(7);
});

it('points to --in if an agent is named in place of a session', () => {
  expect(new Scratch().carryon(['resume', 'codex']).stderr).toContain('carryon resume --in codex');
});

it('starts from the baton in another harness, and when the transcript or the folder is gone', () => {
  const { scratch, cwd, id, path, transcript, started } = setUp('claude', 'codex');
  expect(started('--in', 'codex')).toEqual(['codex', cwd, '--no-daemon', `$carryon:replay ${id}`]);
  rmSync(path);
  expect(started(id)).toEqual(['claude', cwd, `/carryon:replay ${id}`]);
  transcript.save(path);
  rmSync(cwd, { recursive: true });
  expect(started(id)).toEqual(['claude', scratch.project, `/carryon:replay ${id}`]);
});

it('starts nothing if it cannot carry the work on, and says why', () => {
  const { scratch, id } = setUp('claude');
  const refusal = (status, text) => ({ status, stdout: '', stderr: expect.stringContaining(text) });
  const fromHome = (...args) => scratch.carryon(['resume', ...args], { cwd: scratch.home });
  expect(fromHome()).toEqual(refusal(1, 'No session has done any work in this folder'));
  expect(fromHome('nonesuch')).toEqual(refusal(1, 'No session has the id'));
  expect(fromHome(id, '--in', 'codx')).toEqual(refusal(2, 'No agent is called "codx"'));
  expect(fromHome(id, '--in', 'codex')).toEqual(refusal(1, 'carryon install codex'));
  scratch.env.PATH = join(scratch.root, 'tmp');
  expect(fromHome(id)).toEqual(refusal(1, 'could not be started: claude was not found on the PATH'));
  rmSync(scratch.project, { recursive: true });
  expect(fromHome(id)).toEqual(refusal(1, 'is gone'));
});

describe('in a session', () => {
  const hook = (scratch, harness, payload, env = {}) =>
    scratch.carryon(['hook', harness], { env, input: JSON.stringify({ cwd: scratch.project, ...payload }) }).stdout;

  it("it is offered once at a usage limit, with the next prompt on Claude Code's fallback hooks", () => {
    const { scratch, id, path, transcript } = setUp('codex');
    const promptAfter = (text) => {
      const message = { id: text, role: 'assistant', content: [{ type: 'text', text }] };
      transcript.add({ type: 'assistant', isApiErrorMessage: true, message }).save(path);
      const payload = { hook_event_name: 'UserPromptSubmit', session_id: id, transcript_path: path, prompt: 'Again.' };
      return hook(scratch, 'claude', payload).includes(`carryon resume ${id} --in codex`);
    };
    const errors = ['Context limit reached', "You've hit your limit · resets 3pm", 'Claude AI usage limit reached'];
    expect(errors.map(promptAfter)).toEqual([false, true, false]);
  });

  it('it is not offered for a request that Codex will try again', () => {
    const { scratch } = setUp();
    const session = { hook_event_name: 'PostModelRequest', session_id: 's1', transcript_path: '/none.jsonl' };
    const after = (error) => hook(scratch, 'codex', { ...session, error });
    expect(after('Rate limit reached for tokens per min. Please try again in 1s.')).toBe('{}');
    expect(after('Quota exceeded. Check your plan.')).toContain('carryon resume s1 --in HARNESS');
  });
});
