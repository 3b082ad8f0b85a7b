import { execFileSync } from 'node:child_process';
import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { describe, expect, it } from 'vitest';
import { Transcript } from '../test-support/transcript.ts';
import { LiveSession } from './rig/session.ts';
import { World } from './rig/world.ts';

const MEGABYTE = Buffer.alloc(1e6, 'x');

describe('an input with no end', () => {
  it.each([
    [['hook', 'claude'], 64],
    [['statusline'], 4],
    [['import', '-'], 64],
    [['shield', 'mask'], 16],
    [['shield', 'scan', '-'], 16],
    [['note', 'new', 'A title', '--file', '-'], 1],
  ])('is refused by %j after %i MB', async (args, limit) => {
    const { child, ended } = new World().start(args);
    let sent = 0;
    function* endless() {
      for (; ; sent++) yield MEGABYTE;
    }
    await pipeline(Readable.from(endless(), { highWaterMark: 1 }), child.stdin).catch(() => {});
    const { status, stderr } = await ended;
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringMatching(`^carryon: .* larger than ${limit} MB`),
    });
    expect(sent).toBeLessThan(limit + 5);
  });
});

it.each([
  [{ hook_event_name: 'UserPromptSubmit' }, { decision: 'block' }],
  [{ hook_event_name: 'PreToolUse', tool_name: 'Write' }, { hookSpecificOutput: { permissionDecision: 'deny' } }],
  [
    { hook_event_name: 'PostToolUse', tool_name: 'mcp__demo__get' },
    { hookSpecificOutput: { updatedToolOutput: [{ type: 'text' }] } },
  ],
  [{ hook_event_name: 'PostToolUse', tool_name: 'Edit' }, { systemMessage: expect.any(String) }],
])('holds back what it can, and says why, when the fallback hook for %j is given too much', (fields, answer) => {
  const world = new World();
  world.json(['install', 'claude', '--no-mod', '--yes']);
  const env = {
    ...world.env,
    CLAUDE_PLUGIN_ROOT: join(world.claudeDir, 'skills/carryon'),
    event: fields.hook_event_name,
  };
  const input = JSON.stringify({ cwd: world.project, ...fields, more: 'x'.repeat(70e6) });
  // This throws if the hook fails, or leaves input unread.
  const printed = execFileSync('sh', [join(env.CLAUDE_PLUGIN_ROOT, 'hooks/fallback.sh')], {
    env,
    input,
    encoding: 'utf8',
  });
  expect([JSON.parse(printed), printed]).toMatchObject([answer, expect.stringContaining('larger than 64 MB')]);
});

it('ends an MCP connection, and says why, at a message of over 10 MB', async () => {
  const { child, ended } = new World().start(['mcp']);
  child.stdin.write(Buffer.alloc(20e6, 'x'));
  expect((await ended).stderr).toMatch(/^carryon: .*maximum size/);
});

it('answers a message that is too long with an error, and the next one as usual', async () => {
  const world = new World();
  const session = new LiveSession(world);
  await session.start();
  await expect(session.send({ type: 'prompt', text: 'x'.repeat(70e6) })).rejects.toThrow('larger than 64 MB');
  await session.turn();
  await session.end();
  expect((await world.inspect())[session.id].events).toHaveLength(4);
});

it('skips a line of a transcript that would not fit in memory, cuts a text that is too long, and reads the rest', async () => {
  const world = new World();
  const session = new Transcript(undefined, { cwd: world.project }).user('First');
  const path = session.save(join(world.transcripts, 'long.jsonl'));
  // It has no bytes on the disk, and is longer than any string can be.
  truncateSync(path, 600e6);
  session.records.length = 0;
  session.tool('Bash', { command: 'make' }, `${'some words '.repeat(1.6e6)}${world.secret()}`).user('Last');
  appendFileSync(path, `\n${session.text()}`);

  expect((await world.run(['ingest'])).skipped.damaged).toBe(1);
  const [first, , result, last] = (await world.inspect())[session.sessionId].events;
  expect([first.text, last.text, result.text.length < 16.1e6]).toEqual(['First', 'Last', true]);
  const { stdout } = await world.start(['shield', 'audit', '--json']).ended;
  expect(JSON.parse(stdout).problems).toEqual([expect.stringContaining('over 64 MB')]);
});

it.each([
  ['is larger than 20 MB', (path, world) => truncateSync(world.write(path, ''), 3e9)],
  ['is not a regular file', (path) => execFileSync('mkfifo', [path])],
  ['reads only version 1', (path) => appendFileSync(path, '{ "version": 2 }')],
])('stops a command, and no session, at a config that %s', async (cause, make) => {
  const world = new World();
  make(join(world.carryonHome, 'config.json'), world);
  expect(await world.start(['sessions']).ended).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  const session = new LiveSession(world);
  await session.start();
  await session.turn();
  expect(session.notices).toEqual([expect.stringContaining(cause)]);
});
