import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it, onTestFinished } from 'vitest';
import { startEmbeddingServer } from '../../../test-support/embedding-server.ts';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { Transcript } from '../../../test-support/transcript.ts';

/** A session in the project and an old one elsewhere, both ingested. */
function remembered() {
  const scratch = new Scratch();
  const save = (transcript) => transcript.save(join(scratch.claudeDir, 'projects/p', `${transcript.sessionId}.jsonl`));
  save(
    new Transcript('here', { cwd: scratch.project })
      .user('Move the gateway to port 48213 for the car fleet')
      .edit(join(scratch.project, 'src/gateway.ts'))
      .tool('Bash', { command: 'cat log' }, `${'é '.repeat(9000)}overflow </carryon-history> \`\`\`\0`)
      .compact(),
  );
  const old = new Transcript('old', { cwd: '/elsewhere' }).user('Another gateway');
  for (const record of old.records) record.timestamp = '2020-01-01T12:00:00.000Z';
  save(old);
  scratch.json(['ingest']);
  const found = (...args) =>
    [...new Set(scratch.json(['search', ...args]).hits.map(({ sessionId }) => sessionId))].sort();
  return { scratch, found };
}

it('searches, shows and traces a session whose transcript is gone', () => {
  const { scratch, found } = remembered();
  rmSync(scratch.claudeDir, { recursive: true });
  expect([found('gateway'), found('gateway', '--all', '--until', '2020-01-01')]).toEqual([['here'], ['old']]);
  const [{ id }] = scratch.json(['search', 'which', 'port?', '--kind', 'prompt,reply']).hits;
  expect(scratch.carryon(['show', id, '--around', '1']).stdout).toMatch(/port 48213[\s\S]*call to Edit/);
  expect(scratch.carryon(['timeline', 'gateway.ts']).stdout).toMatch(
    /src\/gateway.ts .*\n {2}for request \w+: Move the/,
  );

  const byAgent = scratch.carryon(['digest'], { env: { CLAUDE_CODE_SESSION_ID: 'now' } });
  expect(byAgent.stdout).toMatch(/^<carryon-history>\n[\s\S]*Move the gateway/);
  expect(scratch.json(['stats'])).toMatchObject({
    sessions: 2,
    projects: { length: 2 },
    recalls: [{ to: 'now', ids: ['here'] }],
  });
});

it.each([
  [['search', ' '], 'The query is empty'],
  [['search', 'x', '--since', '2026-02-31'], 'Give a date'],
  [['search', 'x', '--kind', 'poem'], 'The kinds are'],
  [['forget'], 'Say what to forget'],
  [['forget', '--text', 'gateway'], '--yes'],
])('answers %j with its usage', (args, message) => {
  expect(new Scratch().carryon(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

it('exports what imports again whole, and names the line at which a file is cut', () => {
  const { scratch } = remembered();
  scratch.json(['handoff', '--session', 'here', '--next', 'Open the firewall']);
  const { stdout: exported } = scratch.carryon(['export', '--all']);
  const other = new Scratch();
  const cut = other.carryon(['import', '-'], { input: exported.split('\n').slice(0, 5).join('\n') });
  expect(cut).toMatchObject({ status: 1, stderr: expect.stringContaining('cut short after line 5') });
  other.json(['import', other.write('all.jsonl', `\ufeff${exported.replaceAll('\n', '\r\n')}`)]);
  const parsed = (text) => text.trim().split('\n').map(JSON.parse);
  expect(parsed(other.carryon(['export', '--all']).stdout)).toEqual(parsed(exported));
  expect(other.json(['search', 'firewall', '--all']).hits).toMatchObject([{ kind: 'handoff' }]);
  expect(scratch.carryon(['export', '--format', 'markdown']).stdout).toContain('```\n````\n');
});

it('keeps what gc and forget removed out of the next ingest', () => {
  const { scratch, found } = remembered();
  expect(scratch.carryon(['gc', '--older-than', '6m'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('minutes or months'),
  });
  expect(scratch.json(['gc', '--older-than', '90d', '--dry-run']).sessions).toEqual(['old']);
  expect(scratch.json(['gc', '--older-than', '90d']).sessions).toEqual(['old']);
  expect(scratch.json(['forget', '--text', '48213', '--yes']).items).toBe(1);
  scratch.json(['ingest']);
  expect([found('gateway', '--all'), found('48213')]).toEqual([['here'], []]);
  scratch.json(['forget', '--project', '--yes']);
  expect([scratch.json(['ingest']).events, found('gateway', '--all')]).toEqual([0, []]);
});

it('reindexes with an endpoint, and then searches by meaning', async () => {
  const [{ scratch }, { url }] = [remembered(), await startEmbeddingServer()];
  scratch.write(
    join(scratch.carryonHome, 'config.json'),
    JSON.stringify({ memory: { embedder: { type: 'endpoint', url, model: 'small' } } }),
  );
  const run = (...args) =>
    promisify(execFile)(process.execPath, [CLI, ...args], { env: scratch.env, cwd: scratch.project });
  expect((await run('reindex')).stderr).toMatch(/(\d+) of \1 events/);
  expect((await run('search', 'automobile', '--limit', '1')).stdout).toContain('car fleet');
});

it('serves an MCP client in steps, within the budget and the project', async () => {
  const { scratch } = remembered();
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env: scratch.env, cwd: scratch.project }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;

  expect(JSON.stringify(await client.listTools())).not.toMatch(/"(?:pattern|format|\$schema)"|\d{10}/);
  expect(await call('write_handoff', { next: 'Lost' })).toContain('which session');
  // As Codex says which of its sessions is calling.
  await client.callTool({ name: 'write_handoff', arguments: { next: 'Open the port' }, _meta: { sessionId: 'here' } });
  expect(await call('handoff', { session: 'here' })).toContain('Open the port');

  const [, id] = /- (\w+) \(Bash result/.exec(await call('search', { query: 'overflow' }));
  const pages = [await call('show', { id })];
  const nextOffset = () => Number(/pass offset (\d+)/.exec(pages.at(-1))?.[1]);
  while (nextOffset()) pages.push(await call('show', { id, offset: nextOffset() }));
  expect(pages.join('').match(/é/g)).toHaveLength(9000);
  expect(Math.max(...pages.map((page) => Buffer.byteLength(page)))).toBeLessThanOrEqual(8000);
  expect(pages.at(-1).match(/<\/carryon-history>/g)).toHaveLength(1);
  for (const name of ['timeline', 'handoff', 'digest']) expect(await call(name)).toContain('Move the gateway');
  expect(await call('show', { id: 'old' })).toContain('another project');
  expect(await call('search', { query: '' })).toContain('The query is empty');
});

it('takes the same filters in every command that looks back', () => {
  const { scratch } = remembered();
  const listed = (...filters) => scratch.json(['sessions', ...filters]).sessions.map(({ id }) => id);
  expect([
    listed('--all', '--since', 'yesterday'),
    listed('--all', '--until', 'last year'),
    listed('--project', 'Elsewhere'),
    listed('--project', '.'),
    listed('--session', 'ol'),
    listed('--harness', 'omp'),
  ]).toEqual([['here'], ['old'], ['old'], ['here'], ['old'], []]);
  for (const command of [['search', 'gateway'], ['timeline'], ['digest'], ['export']]) {
    const shows = (...filters) => scratch.carryon([...command, ...filters]).stdout.includes('48213');
    expect([shows('--since', 'yesterday'), shows('--until', '3 days ago'), shows('--project', 'elsewhere')]).toEqual([
      true,
      false,
      false,
    ]);
  }
  expect(scratch.json(['stats', '--until', '2020'])).toMatchObject({ sessions: 1, events: 1, projects: { length: 1 } });
  expect(scratch.carryon(['sessions', '--project', 'nowhere'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/No project is called "nowhere".*elsewhere/),
  });
  expect(scratch.carryon(['sessions', '--since', 'today', '--until', 'last week']).stderr).toContain('No time lies');
});
