/** One program in a command line. */
export interface Invocation {
  /** As written, with quotes and flags, but with no redirections. */
  text: string;
  /** The program and its arguments, unquoted, without what only launches it: `CI=1 npx jest -i` is `jest -i`. */
  argv: string[];
  /** Its output went to a filter, whose exit status hid its own. */
  piped: boolean;
  /** The programs that its output went through, each with its arguments. */
  filters: string[][];
  /** It follows `&&`, so it ran only if the one before it succeeded. */
  chained: boolean;
  /** It is in the last chain of `&&`, for which the line's exit status speaks. */
  deciding: boolean;
  /** Where the last `cd` before it went. */
  folder?: string;
}

const HEREDOC = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n(?:.*?\n)??\s*\2\b/gs;
const TOKEN = /#[^\n]*|(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^()]*\)|\\.|&>|>&|[^\s;&|()'"\\])+|&&|\|\||\|&|[;&|\n]/gs;
const REDIRECTION = /^[\d&]?[<>]+/;
const LAUNCHER =
  /^(?:\w+=.*|if|then|else|do|while|until|[!{}]|time|timeout|sudo|env|nice|nohup|exec|npx|bunx|uvx|-.*|\d+[smh]?)$/s;
const LAUNCHING_PAIR = /^(?:(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm|yarn|mise) exec|python[\d.]* -m)$/;

/**
 * The programs that a command line starts, without the filters that they are piped to. Nothing is allowed or refused
 * on the strength of this, so a rough reading is enough.
 */
export function invocationsIn(line: string): Invocation[] {
  const tokens = line.replace(HEREDOC, '$3').replaceAll('\\\n', ' ').trim().match(TOKEN) ?? [];
  const found: Invocation[] = [];
  let words: string[] = [];
  let before = ';';
  let folder: string | undefined;
  for (const token of [...tokens, ';']) {
    if (!/^[;&|\n]+$/.test(token)) {
      if (!token.startsWith('#')) words.push(token);
      continue;
    }
    if (words.length === 0) continue;
    const own = withoutRedirections(words);
    const argv = withoutLaunchers(own.map(unquoted));
    const isFilter = before === '|' || before === '|&';
    if (!isFilter && before !== '&&') for (const earlier of found) earlier.deciding = false;
    if (argv[0] === 'cd') folder = argv[1];
    else if (isFilter) found.at(-1)?.filters.push(argv);
    else if (argv.length > 0) {
      const piped = token === '|' || token === '|&';
      found.push({ text: own.join(' '), argv, piped, filters: [], chained: before === '&&', deciding: true, folder });
    }
    [words, before] = [[], token];
  }
  return found;
}

function withoutRedirections(words: string[]): string[] {
  return words.filter((word, index) => !REDIRECTION.test(word) && !/^[\d&]?[<>]+$/.test(words[index - 1] ?? ''));
}

function unquoted(word: string): string {
  return word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs, '$1$2$3');
}

function withoutLaunchers(words: string[]): string[] {
  let start = 0;
  for (;;) {
    if (LAUNCHING_PAIR.test(`${words[start]} ${words[start + 1]}`)) start += 2;
    else if (LAUNCHER.test(words[start] ?? '')) start++;
    else return words.slice(start).map((word, index) => (index === 0 ? word.replace(/^.*[\\/]/s, '') : word));
  }
}
