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

it.each([
  ['serch x', 'Did you mean search?'],
  ['note lst', 'Did you mean list?'],
  ['install --dryrun', 'Did you mean --dry-run?'],
  ['handoff lsit', 'Choose from list, show, export'],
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
