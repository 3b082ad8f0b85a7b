import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';

/** A node of a shell script's syntax tree. */
export interface Branch {
  readonly node: SyntaxNode;
  readonly parent?: Branch;
}

/** Each level of substitution is parsed anew, so the cost of a script grows with its depth. */
const DEEPEST_SCRIPT = 8;

/** The nodes of a script, each before its children. `isWhole` is false if it has errors, or is nested too deep. */
export function parseShell(source: string): { branches: Branch[]; isWhole: boolean } {
  const branches: Branch[] = [];
  let isWhole = true;
  const visit = (branch: Branch, outerDepth: number) => {
    const { node } = branch;
    const depth = outerDepth + (node.type === 'Script' ? 1 : 0);
    branches.push(branch);
    if (depth > DEEPEST_SCRIPT || (node.type === 'Script' && node.errors?.length)) isWhole = false;
    if (depth <= DEEPEST_SCRIPT) forEachChild(node, (child) => visit({ node: child, parent: branch }, depth));
  };
  visit({ node: parse(source) }, 0);
  return { branches, isWhole };
}

export const isCommand = (node: SyntaxNode): node is Command => node.type === 'Command';

export const commandsIn = (source: string) =>
  parseShell(source)
    .branches.map(({ node }) => node)
    .filter(isCommand);

/** A command's name and arguments, without their quotes. */
export function wordsOf({ name, args }: Command): string[] {
  return name ? [name.value, ...args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))] : [];
}

/** The name that a word would run a program by. */
export const programOf = (word: string) => word.replace(/^[\w./:\\-]*[/\\]/, '').replace(/\.exe$/, '');
