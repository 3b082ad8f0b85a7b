import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { describe, expect, it } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { EXAMPLES } from '../src/examples.ts';
import { fullName, ownExamples, withDescendants } from '../src/help.ts';
import { buildProgram } from '../src/program.ts';

describe('examples', () => {
  const program = buildProgram();
  const commands = withDescendants(program).slice(1);

  it('are there for every command, and for no other', () => {
    const needing = commands.filter((each) => each.commands.length === 0 || each.options.length > 0);
    expect(Object.keys(EXAMPLES).sort()).toEqual(needing.map((each) => fullName(each).slice('carryon '.length)).sort());
  });

  it('are accepted by the command that they are for', async () => {
    for (const command of commands.filter((each) => ownExamples(each).length > 0)) {
      let reached = 0;
      command.action(() => void reached++);
      for (const { line } of ownExamples(command)) await program.parseAsync(parse(line).slice(1), { from: 'user' });
      expect(reached, fullName(command)).toBe(ownExamples(command).length);
    }
  });

  it("end a command's help, and a group's", () => {
    const scratch = new Scratch();
    expect(scratch.carryon(['help', 'search']).stdout).toMatch(/Examples:\n {2}carryon search why/);
    expect(scratch.carryon(['db', '--help']).stdout).toMatch(/Examples:.*carryon db tenant add shop/s);
  });
});

describe('help', () => {
  const commands = withDescendants(buildProgram());

  it('names every command on a short page, by whose first lines installed plugins know carryon', () => {
    const scratch = new Scratch();
    const [short, long] = ['--help', '--help-all'].map((flag) => scratch.carryon([flag]).stdout);
    expect(short).toMatch(/keep its work across compaction.*\n\nEvery day:\n(?: {2}.*\n){10}\n/);
    expect(short.split('\n').length).toBeLessThan(42);
    for (const command of commands.filter(({ parent }) => parent === commands[0])) {
      expect(short).toMatch(new RegExp(`(?:  |, )${command.name()}(?:,|  | [A-Z]|\n)`));
      expect(long).toMatch(new RegExp(`^  ${command.name()} +${command.description().slice(0, 12)}`, 'm'));
    }
  });

  it('describes every argument and option, in no word that only tool authors know', () => {
    for (const command of commands) {
      const parts = [...command.options.filter(({ hidden }) => !hidden), ...command.registeredArguments];
      for (const text of [command.description(), ...parts.map(({ description }) => description)]) {
        expect(text, fullName(command)).not.toBe('');
        expect(text).not.toMatch(/\b(?:harness|brief|relay|fold|screen|standby|spool|lease|receipt|digest)(?:e?s)?\b/);
      }
    }
  });

  it.each(['latest', 'replay', 'show', 'handoff show'])('of %s says when to use it, and what a baton is', (name) => {
    const { stdout } = new Scratch().carryon(['help', ...name.split(' ')]);
    expect(stdout).toContain(`Usage: carryon ${name} [options]`);
    expect(stdout).toMatch(
      /Which to use:\n {2}show .*\n {2}replay .*\n {2}handoff show .*\n {2}latest .*\n\nWords:\n {2}baton /,
    );
  });
});

it.each([
  ['serch x', 'Did you mean search?'],
  ['note lst', 'Did you mean list?'],
  ['install --dryrun', 'Did you mean --dry-run?'],
  ['handoff lsit', 'Choose from list, show, export'],
  ['list', 'Did you mean `carryon sessions`?'],
  ['scan', 'Did you mean `carryon shield scan`?'],
  ['help serch', 'Did you mean search?'],
  ['semantic onn', 'Choose from on, off, status'],
  ['autonote rnu', 'Choose from on, off, run, log'],
  ['install claud', 'Choose from claude, omp'],
])('answers the typo in "%s"', (line, suggestion) => {
  expect(new Scratch().carryon(line.split(' '))).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(suggestion),
  });
});

it.each([
  [['doc'], ['doctor']],
  [['help', 'sea'], ['search']],
  [
    ['db', 'tenant', 're'],
    ['retain', 'remove'],
  ],
  [['install', '--sc'], ['--scope']],
  [
    ['install', '--scope', ''],
    ['user', 'project'],
  ],
  [
    ['install', '--scope', 'user', '-y', ''],
    ['claude', 'omp', 'codex', 'gemini', 'opencode'],
  ],
  [['install', 'omp', ''], []],
  [['ingest', ''], []],
  [['search', '$(touch ran)', '--li'], ['--limit']],
])('completes %j in bash', (words, offers) => {
  const scratch = new Scratch();
  symlinkSync(CLI, join(scratch.root, 'carryon'));
  const script = `eval "$(carryon completion bash)"; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _carryon; echo "\${COMPREPLY[*]}"; ls`;
  const env = { ...scratch.env, PATH: `${scratch.root}:${scratch.env.PATH}` };
  const { stdout } = spawnSync('bash', ['-c', script, 'carryon', ...words], { cwd: scratch.project, env });
  expect(String(stdout)).toBe(`${offers.join(' ')}\n`);
});
