/** `test-support/released-commands` lists what each release's parser took. Never change a list to make this pass. */
import { describe, expect, it } from 'vitest';
import { released } from '../../../test-support/released-names.ts';
import { fullName, withDescendants } from '../src/help.ts';
import { buildProgram } from '../src/program.ts';

const VALUES = { month: '2026-03', span: '90d', kinds: 'prompt', placeholder: 'GITHUB_TOKEN_1a2b3c4d' };

/** Each choice of `<name> a|b` or `--flag <name> = a|b`, or else one value that suits the name. */
function valuesFor(text: string): string[] {
  const [, name, choices] = /[<[]([^>\].]+)\S*(?: !)?(?: =)?(?: (\S+))?$/.exec(text) ?? [];
  return name ? (choices?.split('|') ?? [VALUES[name] ?? '1']) : [];
}

function spellings(option: string): string[][] {
  const values = valuesFor(option);
  const flags = option.match(/(?<=^| )--?[\w-]+/g) ?? [];
  const bare = values.length === 0 || option.includes('[') ? flags.map((flag) => [flag]) : [];
  return [...bare, ...flags.flatMap((flag) => values.map((value) => [flag, value]))];
}

describe.each(released('commands'))('%s', (_, commands) => {
  const program = buildProgram();
  const all = [...withDescendants(program), ...program.commands];
  const named = new Map(all.map((command) => [fullName(command), command]));
  const names = Object.keys(commands);
  const isGroup = (name: string) => names.some((other) => other.startsWith(`${name} `));
  const acting = names.filter((name) => name !== 'carryon' && (!isGroup(name) || commands[name].options.length > 0));

  it('has all its commands still', () => {
    expect(names.filter((name) => !named.has(name))).toEqual([]);
  });

  it.each(acting)('%s takes each argument, flag and choice that it took', async (name) => {
    const { arguments: operands, options } = commands[name];
    const needed = operands.filter((each) => each.startsWith('<')).map((each) => valuesFor(each)[0]);
    const mandatory = options.filter((each) => each.includes(' !')).flatMap((each) => spellings(each)[0]);
    const firsts = operands.map((each) => valuesFor(each)[0]);
    const lines = [
      needed,
      ...operands.flatMap((each, index) => valuesFor(each).map((value) => firsts.with(index, value))),
      ...options.flatMap(spellings).map((words) => [...needed, ...words]),
    ];
    let reached = 0;
    named.get(name)?.action(() => void reached++);
    for (const words of lines)
      await program.parseAsync([...name.split(' ').slice(1), ...mandatory, ...words], { from: 'user' });
    expect(reached).toBe(lines.length);
  });
});
