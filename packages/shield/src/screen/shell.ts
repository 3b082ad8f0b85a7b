import { parse } from 'shell-quote';
import { findPlaceholders, placeholderSpans } from '../placeholder.ts';

/** Substitutions and here-documents, inside which neither the program nor the quoting can be told from the words. */
const NESTED = /\$\(|`|<<|[<>]\(|\$'/;
const SEPARATORS = new Set(['|', '|&', '||', '&&', ';', ';;', '&', '(', ')']);
const PLAIN_VALUE = /^[\w@%+=:,./-]+$/;

/** The words of each simple command in a command line, as well as they can be told. */
export function simpleCommands(command: string): string[][] {
  const commands: string[][] = [[]];
  const oneLine = command.replaceAll('\\\n', ' ').replaceAll('\n', ' ; ');
  try {
    for (const token of parse(oneLine, (name) => `$${name}`)) {
      if (typeof token === 'string') commands.at(-1)?.push(token);
      else if ('pattern' in token) commands.at(-1)?.push(token.pattern);
      else if ('comment' in token) return [];
      else if (SEPARATORS.has(token.op)) commands.push([]);
    }
  } catch {
    return [];
  }
  return commands.filter((words) => words.length > 0);
}

/** The programs that a placeholder is handed to, or undefined if that cannot be told for certain. */
export function programsGiven(command: string, placeholder: string): string[] | undefined {
  if (NESTED.test(command) || /\(\s*\)/.test(command)) return undefined;
  const commands = simpleCommands(command);
  // These, like the function definition above, could change what a name runs.
  if (commands.some(([first = '']) => /^(?:export$|alias$|function$|PATH=|LD_|DYLD_)/.test(first))) return undefined;
  const programs = commands
    .filter((words) => words.some((word) => word.includes(placeholder)))
    .map((words) => words.find((word) => !/^\w+=/.test(word) || findPlaceholders(word).length === 0));
  return programs.length > 0 && programs.every((program) => program !== undefined) ? programs : undefined;
}

/**
 * A command with values in place of its placeholders, each quoted for where it stands so that it stays text.
 * Undefined if a value needs quoting and its context cannot be told.
 */
export function restoreInCommand(
  command: string,
  lookUp: (placeholder: string) => string | undefined,
): string | undefined {
  let restored = '';
  let position = 0;
  let quote = '';
  for (const { start, end } of placeholderSpans(command)) {
    const before = command.slice(position, start);
    quote = quoteAfter(before, quote);
    const placeholder = command.slice(start, end);
    const value = lookUp(placeholder);
    const isPlain = value === undefined || PLAIN_VALUE.test(value);
    if (!isPlain && (NESTED.test(command) || /(?:^|\s)#|\\$/.test(before))) return undefined;
    restored += before + (isPlain ? (value ?? placeholder) : quoted(value, quote));
    position = end;
  }
  return restored + command.slice(position);
}

function quoteAfter(text: string, open: string): string {
  let quote = open;
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    if (character === '\\' && quote !== "'") index++;
    else if (character === quote) quote = '';
    else if (!quote && (character === "'" || character === '"')) quote = character;
  }
  return quote;
}

function quoted(value: string, quote: string): string {
  if (quote === '"') return value.replace(/[\\"$`]/g, '\\$&');
  const inner = value.replaceAll("'", `'\\''`);
  return quote ? inner : `'${inner}'`;
}

/** The forms in which a restored value can come back, when an error quotes the command. */
export function quotedForms(value: string): string[] {
  return [...new Set([quoted(value, "'"), quoted(value, '"'), value])];
}
