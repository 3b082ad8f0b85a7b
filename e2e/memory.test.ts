import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLI } from '../test-support/scratch.ts';
import { Claude, injections } from './rig/claude.ts';

const PREFIXES = { mod: 'mcp__carryon__', hooks: 'mcp__plugin_carryon_carryon__' };
const bash = (command) => ({ calls: [{ tool: 'Bash', input: { command } }] });

describe.each(['mod', 'hooks'])('memory on the %s', (mode) => {
  const tool = (name, input) => ({ calls: [{ tool: PREFIXES[mode] + name, input }] });

  it('lets the agent, and any MCP client, find a detail that compaction dropped', async () => {
    const claude = await Claude.create(mode);
    claude.write('ports.txt', 'The staging gateway listens on port 48213.\n');
    // The mod's tools only read, and need no permission. An MCP server's always do.
    const allowed = mode === 'mod' ? 'Bash' : 'Bash,mcp__plugin_carryon_carryon';
    const terminal = await claude.open([], {
      permissions: ['--permission-mode', 'acceptEdits', '--allowedTools', allowed],
    });
    await claude.turn(terminal, 'Look over the deployment notes', [bash('cat ports.txt')]);
    await terminal.type('/compact');
    await terminal.waitFor('Compacted');

    const [asked, searched, shown] = await claude.turn(terminal, 'Which port does staging use?', [
      tool('search', { query: 'staging gateway port' }),
      ({ text }) => tool('show', { id: /- (\w{16}) \(Bash result/.exec(text)?.[1], around: 1 }),
    ]);
    expect(asked.raw).not.toContain('48213');
    expect(injections(searched).at(-1)).toContain('listens on port 48213');
    expect(injections(shown).at(-1)).toMatch(/port 48213[\s\S]*cat ports\.txt/);
    expect(claude.processes(/carryon\.js\0mcp/)).toHaveLength(mode === 'mod' ? 0 : 1);
    await claude.exit(terminal);
    expect(claude.json(['search', '48213']).hits).toMatchObject([{ tool: 'Bash', duplicates: [] }]);

    const client = new Client({ name: 'test', version: '1' });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env: claude.env, cwd: claude.project }),
    );
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: 'search', arguments: { query: 'Which port does staging use?' } });
    expect(content[0].text).toContain('listens on port 48213');
  });

  it('tells of a note on a file once, names the command that worked, and answers why', async () => {
    const claude = await Claude.create(mode);
    const file_path = join(claude.project, 'tax.js');
    const read = { calls: [{ tool: 'Read', input: { file_path } }] };
    claude.write('check.nosuch', 'true\n');
    await claude.headless('Set the rate of tax', [
      { calls: [{ tool: 'Write', input: { file_path, content: 'export const RATE = 0.2;\n' } }] },
      bash('nosuchshell check.nosuch'),
      bash('sh check.nosuch'),
    ]);
    claude.json(['note', 'record', '--what', 'The rate in tax.js must match the ledger']);

    const requests = await claude.headless('Look around', [read, bash('nosuchshell check.nosuch'), read]);
    const told = injections(requests.at(-1)).join('\n');
    expect(told.match(/tax\.js: a note .* must match the ledger/g)).toHaveLength(1);
    expect(told).toContain('`sh check.nosuch` worked in its place');
    expect(claude.carryon(['why', 'tax.js:1']).stdout).toMatch(/wrote it \(Write \w+\)\n.*Set the rate of tax/);
  });

  it('recalls for a prompt that points to the past, and names a known fix', async () => {
    const claude = await Claude.create(mode);
    claude.write('check.sh', 'test -f ready || { echo "Error: the fixture database is missing" >&2; exit 1; }\n');
    await claude.headless('Get the check to pass', [
      bash('sh check.sh'),
      bash('touch ready'),
      bash('sh check.sh'),
      { text: 'We chose exponential backoff for webhook retries.' },
    ]);
    claude.git('clean', '-f', 'ready');

    const [asked, failed] = await claude.headless('Remember what we chose for webhook retries?', [bash('sh check.sh')]);
    expect(injections(asked)).toEqual([expect.stringContaining('exponential backoff')]);
    expect(injections(failed).join()).toContain('got past it by running `touch ready`');
  });
});
