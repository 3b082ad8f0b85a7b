import { parseShell } from '../shell-tree.ts';
import { type Layer, layer, type Place, spellAt } from './place.ts';

const SHELL_QUOTING = /^(?:a shell word|the shell's|a here-document)/;
const UNEXPANDED = /^(?:the shell's ' quotes|a here-document)$/;

/**
 * If a marker is assigned to a variable that the same command expands, a layer that lets through only what is safe at
 * each such place. The shell pastes the value there as it is, and there is only one spelling to give it.
 */
export function usesOfVariable(source: string, marker: string, placeIn: (source: string) => Place): Layer[] {
  const at = source.indexOf(marker);
  const nodes = parseShell(source).branches.map(({ node }) => node);
  const assignment = nodes.findLast((node) => node.type === 'Assignment' && node.pos <= at && at < node.end);
  if (assignment?.type !== 'Assignment' || assignment.text.includes('$(')) return [];

  const others = source.replace(marker, 'x');
  const uses = [...others.matchAll(new RegExp(`\\$(?:${assignment.name}\\b|\\{${assignment.name}\\})`, 'g'))];
  return uses.map(({ 0: use, index }) => {
    const place = [...placeIn(others.slice(0, index) + marker + others.slice(index + use.length))];
    // A shell does not read quotes in what it expands. In single quotes, it is an inner shell that expands it.
    let expander = place.pop();
    if (UNEXPANDED.test(expander?.name ?? '') && SHELL_QUOTING.test(place.at(-1)?.name ?? '')) expander = place.pop();
    const isSplit = expander?.name === 'a shell word';
    return layer(`$${assignment.name}, which the command pastes into other text unescaped`, (text) => {
      const spelling = spellAt(place, text);
      return 'text' in spelling && spelling.text === text && !(isSplit && /[\s*?[]/.test(text)) ? text : undefined;
    });
  });
}
