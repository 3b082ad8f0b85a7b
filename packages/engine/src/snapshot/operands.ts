import { resolve } from 'node:path';
import { type ParseEntry, parse } from 'shell-quote';

/** Programs that change every file that they are given, and those that change only the last. */
const CHANGES_ALL = /^(chmod|mv|rm|tee|touch|truncate|unlink|sed -i\S*|git (?:add|mv|rm)) /;
const CHANGES_LAST = /^(?:cp|install|ln) /;

/** The absolute paths that a shell command plainly says it changes, if it starts in `cwd`. Some may name no file. */
export function changedOperands(command: string, cwd: string): string[] {
  const paths: string[] = [];
  let folder = cwd;
  let words: string[] = [];
  let redirection: string | undefined;
  for (const token of tokensOf(command)) {
    if (typeof token === 'string') {
      if (redirection === undefined) words.push(token);
      else if (redirection.startsWith('>')) paths.push(resolve(folder, token));
      redirection = undefined;
    } else if ('op' in token && /^[<>]/.test(token.op)) redirection = token.op;
    else if ('op' in token && token.op !== 'glob') {
      paths.push(...targetsOf(words).map((word) => resolve(folder, word)));
      if (words[0] === 'cd') folder = resolve(folder, words[1] ?? '');
      words = [];
    }
  }
  return paths;
}

function targetsOf(words: string[]): string[] {
  const step = words.join(' ');
  const program = CHANGES_ALL.exec(step)?.[1];
  if (program) return words.slice(program.split(' ').length);
  return CHANGES_LAST.test(step) ? words.slice(-1) : [];
}

/** Each line ends in an operator. What follows a here-document's opening is text, and variables stay unexpanded. */
function tokensOf(command: string): ParseEntry[] {
  const lines = command.replace(/(<<.*)\n[\s\S]*/, '$1').split(/(?<!\\)\n/);
  try {
    return lines.flatMap((line) => [...parse(line, (name) => `$${name}`), { op: ';' as const }]);
  } catch {
    return [];
  }
}
