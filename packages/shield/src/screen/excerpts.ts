import type { ToolCall } from './types.ts';

/** `[.env#4F2A]`; or a step in a tree of folders, such as `# api/` or `## .env#4F2A`. */
const HEADING = /^\[(.+)#[\dA-F]{4}\]$|^(#+) (.+?)(?:#[\dA-F]{4})?$/;
/** A run of lines such as `*12:KEY=value`. */
const EXCERPT = /^[ *]?\d+[:|].*(?:\n[ *]?\d+[:|].*)*/;
const PART = new RegExp(`${HEADING.source}|${EXCERPT.source}`, 'gm');

/**
 * Some tools answer an edit or a search with numbered lines, from the file that a heading names or else from the only
 * one in the call. This replaces each run of them with what `change` makes of it.
 */
export function mapExcerpts(call: ToolCall, text: string, change: (path: string, lines: string) => string): string {
  const steps = [onlyFile(call)];
  return text.replace(PART, (found, tagged?: string, level = '#', titled?: string) => {
    const name = tagged ?? titled;
    if (name === undefined) return change(steps.join(''), found);
    steps.splice(level.length - 1, steps.length, name);
    return found;
  });
}

function onlyFile({ action, input }: ToolCall): string {
  const paths = action?.type === 'edit' ? action.paths : [Object(input).path];
  return paths.length === 1 && typeof paths[0] === 'string' ? paths[0] : '';
}
