import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import { placeholderSpans } from '../placeholder.ts';

/** Substitutions and here-documents, inside which neither the program nor the quoting can be told from the words. */
const NESTED = /\$\(|`|<<|[<>]\(|\$'/;
/** What needs no quoting, in the shell or in a program's string. */
export const PLAIN_VALUE = /^[\w@%+=:,./-]+$/;

export function nodesOf(source: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const visit = (node: SyntaxNode) => {
    nodes.push(node);
    forEachChild(node, visit);
  };
  visit(parse(source));
  return nodes;
}

export const isCommand = (node: SyntaxNode): node is Command => node.type === 'Command';

/** Whether this keeps the names in a script from being taken for the programs that they usually are. */
function isMisleading(node: SyntaxNode): boolean {
  if (node.type === 'Script') return Boolean(node.errors?.length);
  if (node.type === 'Assignment') return /^(?:PATH$|LD_|DYLD_)/.test(node.name);
  return node.type === 'Function' || (isCommand(node) && /^(?:export|alias)$/.test(node.name?.value ?? ''));
}

/** The programs that a placeholder is handed to, or undefined if that cannot be told for certain. */
export function programsGiven(source: string, placeholder: string): string[] | undefined {
  const nodes = nodesOf(source);
  if (NESTED.test(source) || nodes.some(isMisleading)) return undefined;
  const commands = nodes.filter(isCommand);
  const programs = placeholderSpans(source)
    .filter(({ start, end }) => source.slice(start, end) === placeholder)
    .map(({ start }) => commands.find(({ pos, end }) => pos <= start && start < end)?.name?.value);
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
