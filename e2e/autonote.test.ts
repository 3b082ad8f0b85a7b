import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { madeUpToken } from '../test-support/secrets.ts';
import { CLAUDE, Claude } from './rig/claude.ts';
import { bash, leaks, seen } from './rig/steps.ts';

const json = (value) => ({ text: JSON.stringify(value) });
const draft = (title, body) => json({ title, tags: ['jobs'], body });
const ADR = '## Context\nLoad\n## Decision\nQueues\n## Consequences\nA broker\n## Alternatives\nPolling';

function turnOn(client, settings) {
  for (const [key, value] of Object.entries({ 'autonote.minPrompts': 1, 'autonote.unattended': true, ...settings }))
    client.json(['config', 'set', key, String(value)]);
  client.json(['autonote', 'on']);
}

/** The last outcome, once the detached process has come and gone. */
async function outcome(client) {
  await client.waitUntilGone();
  return client.json(['autonote', 'log']).lines.at(-1)?.outcome;
}

it("writes each kind through Claude Code's own CLI, merges into a note, and stops at its cap", async () => {
  const claude = await Claude.create('mod');
  claude.putOnPath('claude', CLAUDE);
  turnOn(claude, { 'model.dailyCalls': 8 });
  const token = madeUpToken();
  claude.write('log.txt', `The worker died holding ${token}\n`);
  const session = async (prompt, ...answers) => {
    claude.model.script(answers, 'side');
    await claude.headless(prompt, [bash('cat log.txt')]);
    return outcome(claude);
  };

  const first = 'Workers die when their lease ends.';
  expect([
    await session('Why do workers die?', json({ kind: 'note' }), draft('Worker leases', first)),
    await session('Build the export', json({ kind: 'doc' }), draft('Export', '## Overview\nIt streams rows.')),
    await session('Choose a transport', json({ kind: 'adr' }), draft('Use queues', ADR)),
    await session(
      'Lengthen the worker leases',
      (request) => json({ kind: 'note', existing: seen(request, /(personal:notes\/\S+):/) }),
      (request) => draft('Worker leases', `${seen(request, /<entry>\n.*\n\n(.*)/)} They now last an hour.`),
    ),
    await session('One more thing'),
  ]).toEqual(['written', 'written', 'written', 'merged', 'capped']);

  const { entries } = claude.json(['note', 'list']);
  expect(entries.map(({ id }) => id)).toEqual(
    ['adr/0001-use-queues', 'docs/export', 'notes/worker-leases'].map((name) => `personal:${name}`),
  );
  for (const { model } of entries) expect(model).toContain('sonnet');
  const { entry, versions } = claude.json(['note', 'show', 'Worker leases']);
  expect(entry.body).toBe(`${first} They now last an hour.\n`);
  expect(readFileSync(versions[0], 'utf8')).toMatch(/lease ends\.\n$/);

  const asked = claude.model.requests.filter(({ kind }) => kind === 'side');
  expect(asked.map(({ body }) => /haiku|sonnet/.exec(body.model)[0]).join(' ')).toBe('haiku sonnet '.repeat(4).trim());
  expect(asked[1].text).toContain('The worker died holding {{GITHUB_TOKEN_');
  expect(claude.json(['ledger']).today.calls).toBe(8);
  claude.json(['ingest']);
  expect(claude.json(['sessions', '--all']).sessions).toHaveLength(5);
  expect([leaks(claude, { token }), claude.git('status', '--porcelain')]).toEqual([[], '?? log.txt']);
});

it.each(['mod', 'hooks'])('outlives a client that exits, unless switched off in it, on the %s', async (mode) => {
  const claude = await Claude.create(mode);
  claude.putOnPath('claude', CLAUDE);
  turnOn(claude, { 'autonote.unattended': false });
  const quiet = await claude.open();
  await claude.turn(quiet, 'Why do workers die?');
  await quiet.type('/carryon:autonote off');
  await quiet.waitFor('leave this session out');
  if (mode === 'hooks') await quiet.press('C-u');
  await claude.exit(quiet);
  expect(await outcome(claude)).toBe('off');

  const noted = await claude.open();
  await claude.turn(noted, 'Why do workers die?');
  // The client's own side requests may still come, so every one gets this answer.
  const none = () => {
    claude.model.script([none], 'side');
    return json({ kind: 'none' });
  };
  claude.model.script([none], 'side');
  await claude.exit(noted);
  expect(await outcome(claude)).toBe('none');
});
