import type { Command, SyntaxNode } from 'unbash';
import { type Branch, isCommand, parseShell, programOf, wordsOf } from '../shell-tree.ts';
import { inShellDouble, inShellSingle } from '../spelling/write.ts';
import { delicate, type Layer, layer, PLAIN, type Place, unclear } from './place.ts';
import { type Finder, placeInArgument, placeInInput, type Surroundings } from './programs.ts';
import { placeInValue } from './values.ts';

const BARE = layer('a shell word', (text) =>
  PLAIN.test(text) && !text.startsWith('=') ? text : `'${inShellSingle(text)}'`,
);
const QUOTING: Partial<Record<SyntaxNode['type'], Layer>> = {
  Word: BARE,
  SingleQuoted: layer("the shell's ' quotes", inShellSingle),
  DoubleQuoted: layer('the shell\'s " quotes', inShellDouble),
  AnsiCQuoted: layer("the shell's $' quotes", (text) => text.replace(/[\\']/g, '\\$&')),
};
const HERE_DOCUMENT = layer('a here-document', (text) => (text.includes('\n') ? undefined : text));
const EXPANDED_HERE_DOCUMENT = layer('a here-document with substitutions', (text) =>
  HERE_DOCUMENT.spell(text)?.replace(/[\\$`]/g, '\\$&'),
);
const UNCLEAR = [unclear('shell syntax that carryon cannot be sure of')];
/** `$NAME` and a value run together would be another variable. */
const AFTER_A_NAME = layer("a variable's name", () => undefined);

/** Where a marker stands in a shell script: in which quotes, and what the program that gets it makes of it. */
export function placeInShell(source: string, marker: string, inFile: Surroundings['inFile']): Place {
  const at = source.indexOf(marker);
  const { branches, isWhole } = parseShell(source);
  const chain = ancestry(branches.findLast(({ node }) => node.pos <= at && at < node.end));
  const [inner] = chain.filter(({ node }) => node.type !== 'Literal');
  if (inner?.node.type === 'SimpleExpansion') return [AFTER_A_NAME];
  const isInBackticks = chain.some(({ node }) => node.type === 'CommandExpansion' && node.text.startsWith('`'));
  if (!inner || !isWhole || isInBackticks || source[at - 1] === '\\')
    return [...placeInValue(source, marker), ...UNCLEAR];

  const command = chain.find(({ node }) => isCommand(node));
  const words = command && isCommand(command.node) ? wordsOf(command.node) : [];
  const around: Surroundings = {
    marker,
    inFile,
    inShell: (script) => placeInShell(script, marker, inFile),
    inOutput: (text) => outputOf(command, around)(text),
    outputFile: command && fileWrittenBy(command),
  };

  const owner = inner.parent?.node;
  if (inner.node.type === 'HereDocBody' && owner?.type === 'HereDoc') {
    const quoting = owner.delimiter?.quoted ? HERE_DOCUMENT : EXPANDED_HERE_DOCUMENT;
    return [...placeInInput(words, inner.node.text, around), quoting];
  }

  const quoting = QUOTING[inner.node.type];
  const word = inner.node.type === 'Word' ? inner : inner.parent;
  if (!quoting || word?.node.type !== 'Word') return UNCLEAR;
  switch (word.parent?.node.type) {
    case 'Command':
      return [...placeInArgument(words, around), quoting];
    case 'HereString':
      return [...placeInInput(words, word.node.value, around), quoting];
    case 'Redirect':
      return [delicate("a file's name")];
    default: {
      const isInExpansion = chain
        .slice(0, 4)
        .some(({ node }) => /^(?:Parameter|Arithmetic|Brace)Expansion$/.test(node.type));
      return [...placeInValue(word.node.value, marker), ...(isInExpansion ? UNCLEAR : [quoting])];
    }
  }
}

function ancestry(branch: Branch | undefined): Branch[] {
  const chain: Branch[] = [];
  for (let each = branch; each; each = each.parent) chain.push(each);
  return chain;
}

/** The command and the groups around it, as far as they share its output. */
function sharingOutput(command: Branch): Branch[] {
  const chain = ancestry(command);
  return chain.slice(
    0,
    chain.findIndex(({ node }) => node.type === 'Script'),
  );
}

function fileWrittenBy(command: Branch): string | undefined {
  const redirects = sharingOutput(command).flatMap(({ node }) =>
    node.type === 'Command' || node.type === 'Redirected' ? node.redirects : [],
  );
  const toFile = redirects.find(
    ({ operator, descriptor }) =>
      /^&?>[>|]?$/.test(operator) && (!descriptor || ('value' in descriptor && descriptor.value === 1)),
  );
  const path = toFile?.type === 'Redirect' ? toFile.target?.value : undefined;
  return path?.startsWith('/dev/') ? undefined : path;
}

/** What becomes of the text that a command prints. */
function outputOf(command: Branch | undefined, around: Surroundings): Finder {
  const { marker, inFile } = around;
  const file = command && fileWrittenBy(command);
  if (file) return (text) => inFile(file, text, marker);
  for (const { node, parent } of command ? sharingOutput(command) : []) {
    if (parent?.node.type !== 'Pipeline') continue;
    const next = parent.node.commands.find(({ pos }) => pos > node.pos);
    if (next) return isCommand(next) ? pipedTo(next, parent, around) : () => UNCLEAR;
  }
  // What a substitution prints becomes part of the command around it, which may run it.
  const outer = ancestry(command?.parent).find(({ node }) => isCommand(node))?.node;
  const isRun =
    outer &&
    isCommand(outer) &&
    wordsOf(outer).some((word) => /^(?:eval|source|\.|ssh|\w{0,2}sh)$/.test(programOf(word)));
  return isRun ? () => UNCLEAR : (text) => placeInValue(text, marker);
}

function pipedTo(next: Command, pipeline: Branch, around: Surroundings): Finder {
  const inOutput = outputOf({ node: next, parent: pipeline }, around);
  return (text) => placeInInput(wordsOf(next), text, { ...around, inOutput });
}
