import { resolve } from 'node:path';
import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';

/** Programs that change every file that they are given. */
const CHANGES_ALL = /^(chmod|mv|rm|tee|touch|truncate|unlink|sed -i\S*|git (?:add|mv|rm)) /;
/** Programs that change only the last. */
const CHANGES_LAST = /^(?:cp|install|ln) /;

/** The absolute paths that a shell command plainly says it changes, if it starts in `cwd`. Some may name no file. */
export function changedOperands(command: string, cwd: string): string[] {
  const paths: string[] = [];
  let folder = cwd;
  const visit = (node: SyntaxNode) => {
    if (node.type === 'Redirect' && node.target && /^&?>[>|]?$/.test(node.operator))
      paths.push(resolve(folder, node.target.value));
    if (node.type === 'Command') {
      const words = plainWords(node);
      paths.push(...targetsOf(words).map((word) => resolve(folder, word)));
      if (words[0] === 'cd') folder = resolve(folder, words[1] ?? '');
    }
    forEachChild(node, visit);
  };
  visit(parse(command));
  return paths;
}

/** Without globs, which may match files that are not the session's. */
function plainWords({ name, args }: Command): string[] {
  return [name, ...args].flatMap((word) =>
    word?.type === 'Word' && !word.parts?.some(({ type }) => type === 'Glob') ? word.value : [],
  );
}

function targetsOf(words: string[]): string[] {
  const step = words.join(' ');
  const program = CHANGES_ALL.exec(step)?.[1];
  if (program) return words.slice(program.split(' ').length);
  return CHANGES_LAST.test(step) ? words.slice(-1) : [];
}
