import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';
import { Transcript } from '../../../test-support/transcript.ts';
import { treeOf } from '../../../test-support/tree.ts';
import { ActedSession } from './acted-session.ts';

const stepsIn = (scratch: Scratch, options = {}) => scratch.json([], options).next.map(({ command }) => command);

function installedIn(...agents: string[]): Scratch {
  const scratch = new Scratch().initRepository();
  for (const agent of agents) scratch.json(['install', agent, '--yes']);
  return scratch;
}

/** A session whose agent is a real process. */
function killable(scratch: Scratch) {
  const agent = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
  onTestFinished(() => void agent.kill());
  const session = new ActedSession(scratch, { env: { CLAUDE_PID: String(agent.pid) } });
  return { session, kill: () => Promise.all([once(agent, 'exit'), agent.kill('SIGKILL')]) };
}

describe('carryon alone', () => {
  it('tells a newcomer to install, and makes no file', () => {
    const scratch = new Scratch();
    expect(stepsIn(scratch)).toEqual(['carryon install AGENT', 'carryon latest']);
    mkdirSync(scratch.claudeDir);
    const before = treeOf(scratch.root);
    expect(scratch.carryon([])).toEqual({
      status: 0,
      stdout: expect.stringMatching(
        /no agent yet\n.*\(not a git repository\).*carryon install +Set it up in Claude Code/s,
      ),
      stderr: '',
    });
    expect(treeOf(scratch.root)).toEqual(before);
  });

  it('points to past sessions, wherever they are, and changes no file', () => {
    const scratch = installedIn('claude');
    expect(stepsIn(scratch)).toEqual(['carryon ingest', 'carryon doctor']);

    const token = madeUpToken();
    const past = new Transcript(undefined, { cwd: scratch.project }).user(`Deploy with ${token}`).reply('Done.');
    past.save(join(scratch.claudeDir, 'projects/p/old.jsonl'));
    scratch.json(['ingest']);
    const before = treeOf(scratch.root);
    const { stdout } = scratch.carryon([]);
    expect(stdout).toMatch(
      /Saved +1 session here.*\nMasked +1 secret.*\n.*It has ended.*\nAsked for +Deploy with \{\{/,
    );
    expect(stepsIn(scratch)).toEqual([
      `carryon resume ${past.sessionId.slice(0, 8)}`,
      'carryon search WORDS',
      'carryon shield list',
    ]);
    expect(stepsIn(scratch, { cwd: scratch.home })).toEqual(['carryon sessions --all', 'carryon search --all WORDS']);
    expect(treeOf(scratch.root)).toEqual(before);
  });

  it('tells of a killed session and its next step, until another has its work', async () => {
    const scratch = installedIn('claude', 'omp');
    const { session, kill } = killable(scratch);
    session.ask('Add a limiter').carryon('handoff', '--next', 'Wire it in');
    expect(scratch.json([]).sessions).toMatchObject({ running: 1, last: { state: 'running' } });

    await kill();
    expect(scratch.carryon([]).stdout).toMatch(
      /It was cut off \(Claude Code.*\n.*Add a limiter\nStill to do +Wire it in/,
    );
    const resume = `carryon resume ${session.id.slice(0, 8)}`;
    expect(stepsIn(scratch).slice(0, 2)).toEqual([resume, `${resume} --in omp`]);

    expect(new ActedSession(scratch).baton).toContain('Wire it in');
    expect(scratch.json([]).sessions.last).toMatchObject({ id: session.id, state: 'ended' });
  });

  it('offers a way back into a session that was killed before any of it was saved', async () => {
    const scratch = installedIn('claude');
    const { session, kill } = killable(scratch);
    session.ask('Add a limiter').transcript.save(join(scratch.claudeDir, 'projects/any', `${session.id}.jsonl`));
    await kill();
    expect(scratch.json([]).sessions.last).toMatchObject({ id: session.id, state: 'killed' });
    const [, ...resume] = stepsIn(scratch)[0].split(' ');
    expect(scratch.carryon(resume, { env: { PATH: '' } }).stderr).toContain(`Reopening ${session.id}`);
  });

  it.each(['search limiter', 'search limiter --all', 'sessions'])('has `%s` find such a session', async (command) => {
    const scratch = installedIn('claude');
    const { session, kill } = killable(scratch);
    session.ask('Add a limiter').transcript.save(join(scratch.claudeDir, 'projects/any', `${session.id}.jsonl`));
    const output = () => scratch.carryon(command.split(' ')).stdout;
    expect(output()).not.toContain('Add a limiter');
    await kill();
    expect(output()).toContain('Add a limiter');
    expect(scratch.json([]).sessions).toMatchObject({
      inProject: 1,
      last: { title: 'Add a limiter', state: 'killed' },
    });
  });

  it('counts the sessions that `sessions` lists', () => {
    const scratch = installedIn('claude');
    const [unasked, empty] = [0, 1].map(() => new Transcript(undefined, { cwd: scratch.project }));
    unasked.tool('Bash', { command: 'npm test' }, 'ok');
    empty.reply('Hello.');
    for (const each of [unasked, empty]) each.save(join(scratch.claudeDir, 'projects/any', `${each.sessionId}.jsonl`));
    scratch.json(['ingest']);
    expect(scratch.json(['sessions']).sessions).toHaveLength(1);
    expect(scratch.json([]).sessions).toMatchObject({ inProject: 1, inAll: 1 });
    expect(scratch.json(['status']).project.sessions).toBe(1);
  });

  it.each([
    ['config.json', '{\n"baton": {]', /Problem +.*config\.json, line 2, is not valid JSON/],
    ['store.db', 'not a database, but long enough to be taken for one', /Problem +The store at .* is damaged/],
    ['vault/key', 'lost', /Problem +.* is not a vault key/],
    ['', 'a file', /Problem +carryon needs a folder for its own files/],
  ])('names what is wrong with "%s" in its home', (path, text, problem) => {
    const scratch = new Scratch();
    scratch.write(join(scratch.carryonHome, path), text);
    expect(scratch.carryon([])).toMatchObject({ status: 0, stdout: expect.stringMatching(problem) });
    expect(stepsIn(scratch)[0]).toBe('carryon doctor');
  });

  it('says that carryon is turned off', () => {
    expect(new Scratch().carryon([], { env: { CARRYON_DISABLE: '1' } }).stdout).toMatch(
      /^Off +CARRYON_DISABLE=1.*Unset/,
    );
  });
});

describe('status', () => {
  const statusOf = (scratch: Scratch) => scratch.carryon(['status']).stdout;

  it('speaks only of the agents that have carryon, and of what it cannot do in them', () => {
    expect(statusOf(new Scratch())).toMatch(/^Agents +carryon is not installed in any agent.*\nFolder/);
    const scratch = installedIn('claude');
    expect(statusOf(scratch)).toMatch(/^Claude Code +Installed\..*\nFolder/);
    new ActedSession(scratch).exit();
    expect(statusOf(scratch)).toMatch(
      /only the hooks.*\n +Secrets are not masked in: failing.*\n.* cannot .*fresh context/,
    );
    scratch.json(['uninstall', '--yes']);
    expect(statusOf(scratch)).not.toContain('Claude Code');
  });

  it("says that the plugin's Node is gone, until it is installed again", () => {
    const scratch = installedIn('claude');
    const record = join(scratch.claudeDir, 'skills/carryon/installed.json');
    const { command, ...rest } = JSON.parse(readFileSync(record, 'utf8'));
    const gone = join(scratch.root, 'v18/node');
    writeFileSync(record, JSON.stringify({ ...rest, command: command.with(0, gone) }));
    for (const text of [statusOf(scratch), scratch.carryon([]).stdout])
      expect(text).toMatch(/v18.node, which is gone.*another Node on its PATH. Run `carryon install claude`/);
    scratch.json(['install', 'claude', '--yes']);
    expect(statusOf(scratch)).not.toContain('gone');
  });

  it("goes on although an agent's own settings are broken", () => {
    const scratch = new Scratch();
    for (const path of ['.claude/settings.json', '.codex/config.toml', '.codex/hooks.json', '.gemini/settings.json'])
      scratch.write(join(scratch.home, path), '{]');
    for (const args of [[], ['status']]) expect(scratch.carryon(args)).toMatchObject({ status: 0, stderr: '' });
  });
});
