import { Argument, Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { print } from '../output.ts';

/** Each passes the words so far as arguments, never through `eval`, and offers files where carryon offers nothing. */
const SCRIPTS = {
  bash: `_carryon() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    COMPREPLY+=("\${line%%$'\\t'*}")
  done < <(carryon complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _carryon carryon`,

  zsh: `_carryon() {
  local -a offers
  offers=(\${(f)"$(carryon complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  offers=("\${(@)offers/$'\\t'/:}")
  if [[ -n $offers ]]; then _describe carryon offers; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
compdef _carryon carryon`,

  fish: `function __carryon_complete
    set -l current (commandline -ct)
    set -l offers (carryon complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
    if set -q offers[1]
        printf '%s\\n' $offers
    else
        __fish_complete_path "$current"
    end
end
complete -c carryon -f -a '(__carryon_complete)'`,
};

export const completion = new Command('completion')
  .description('Print the script that completes commands and options in your shell')
  .addArgument(new Argument('<shell>', 'the shell that you use').choices(['bash', 'zsh', 'fish'] as const))
  .action((shell) => print(SCRIPTS[shell]));

/** What those scripts call. The last word is the one that is being typed. */
export const complete = new Command('complete').argument('[words...]').action((words, _, { parent }) => {
  const typed = words.at(-1) ?? '';
  const offers = parent ? offersAfter(parent, words.slice(0, -1), typed.startsWith('-')) : [];
  for (const [word, description] of offers) if (word.startsWith(typed)) print(`${word}\t${description}`);
});

type Offer = [word: string, description: string];

function offersAfter(program: CommandUnknownOpts, words: string[], wantsOption: boolean): Offer[] {
  let command = program;
  let operands = 0;
  let awaiting: CommandUnknownOpts['options'][number] | undefined;
  for (const word of words) {
    const inner = operands === 0 ? command.commands.find((each) => each.name() === word) : undefined;
    if (awaiting) awaiting = undefined;
    else if (word.startsWith('-'))
      awaiting = command.options.find(({ long, short, required }) => required && [long, short].includes(word));
    else if (inner) command = inner;
    else if (word !== 'help' || command.commands.length === 0) operands++;
  }

  const help = command.createHelp();
  const choices = (values: string[] = []) => values.map((value): Offer => [value, '']);
  if (awaiting) return choices(awaiting.argChoices);
  if (wantsOption) return help.visibleOptions(command).map(({ long = '', description }) => [long, description]);
  if (command.commands.length > 0)
    return help.visibleCommands(command).map((each) => [each.name(), each.description()]);
  const last = command.registeredArguments.at(-1);
  return choices((command.registeredArguments[operands] ?? (last?.variadic ? last : undefined))?.argChoices);
}
