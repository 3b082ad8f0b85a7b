/** Help for someone who has typed a command that does not exist. A plain typo is the parser's to notice. */
import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { usageError } from './arguments.ts';
import { fullName, withDescendants } from './help.ts';

/** What other tools call these commands. */
const OTHER_NAMES: Record<string, string[]> = {
  '--version': ['version'],
  config: ['settings', 'set', 'get'],
  'doctor --fix': ['repair'],
  forget: ['delete', 'rm'],
  install: ['init', 'setup', 'update', 'upgrade'],
  replay: ['baton'],
  resume: ['continue'],
  search: ['find', 'grep', 'recall'],
  sessions: ['list', 'ls', 'history'],
  shield: ['secrets'],
  'shield audit': ['audit'],
  status: ['info'],
  ui: ['web', 'open', 'viewer'],
  uninstall: ['remove'],
};

/** The parser's error, with a better guess if the word is another name for a command, or a command of one group. */
export function withBetterGuess(program: CommandUnknownOpts, error: string): string {
  const [, word = ''] = /^error: unknown command '(.*)'/.exec(error) ?? [];
  const known = Object.keys(OTHER_NAMES).filter((name) => OTHER_NAMES[name]?.includes(word));
  const inGroups = withDescendants(program).filter((each) => each.parent && each.name() === word);
  const guesses = known.length > 0 ? known.map((name) => `carryon ${name}`) : inGroups.map(fullName);
  if (guesses.length === 0) return error;
  return `error: unknown command '${word}'\n(Did you mean ${guesses.map((guess) => `\`${guess}\``).join(' or ')}?)\n`;
}

/** For a group that does something even with none of its commands. The parser would only count the words. */
export function refuseUnknownCommand(group: CommandUnknownOpts, acting = group, otherwise = ''): void {
  acting.allowExcessArguments().hook('preAction', ({ args: [word] }, running) => {
    if (word === undefined || running !== acting) return;
    const names = group.commands.map((command) => command.name()).join(', ');
    throw usageError(`${group.name()} has no command "${word}".`, `Choose from ${names}${otherwise}.`);
  });
}

/** `help a b` as `a b --help`, and `help typo` as the typo, which gets a guess. The parser's own looks at one word only. */
export function spellOutHelp(program: CommandUnknownOpts, args: string[]): string[] {
  const [first, ...words] = args;
  if (first !== 'help' || words[0] === undefined || /^(?:-|help$)/.test(words[0])) return args;
  const path: string[] = [];
  let command = program;
  for (const word of words) {
    const inner = command.commands.find((each) => each.name() === word);
    if (!inner) break;
    path.push(word);
    command = inner;
  }
  return path.length > 0 ? [...path, '--help'] : [words[0]];
}
