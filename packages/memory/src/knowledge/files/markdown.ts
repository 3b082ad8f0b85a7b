import { diffArrays } from 'diff';

/** Markdown allows all three. */
const LINE_END = /\r\n?|\n/g;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})(.*)/;

export const linesOf = (text: string) => text.split(LINE_END);

/** The same lines, each with its ending, so that joining them gives the text back. */
export const endedLinesOf = (text: string) => text.split(/(?<=\n|\r(?!\n))/);

/** The lines that are not in a fenced block of code, each with its index among all lines. */
export function proseLines(text: string): { line: string; index: number }[] {
  const prose: { line: string; index: number }[] = [];
  let open: string | undefined;
  for (const [index, line] of linesOf(text).entries()) {
    const [, fence, rest = ''] = FENCE.exec(line) ?? [];
    if (open === undefined && fence === undefined) prose.push({ line, index });
    else if (open === undefined) open = fence;
    else if (fence?.startsWith(open) && !rest.trim()) open = undefined;
  }
  return prose;
}

export interface Section {
  /** Empty for what stands before the first heading. */
  title: string;
  text: string;
}

/** Splits at every heading of at most `depth` number signs. */
export function sectionsOf(markdown: string, depth = 2): Section[] {
  const lines = linesOf(markdown);
  const heading = new RegExp(`^#{1,${depth}}\\s+(?=\\S)`);
  const starts = [{ line: '', index: -1 }, ...proseLines(markdown).filter(({ line }) => heading.test(line))];
  return starts.map(({ line, index }, order) => ({
    title: singleLine(line.replace(heading, '')),
    text: lines
      .slice(index + 1, starts[order + 1]?.index)
      .join('\n')
      .trim(),
  }));
}

/** Markdown from the sections that have any text. */
export function joinSections(sections: Record<string, string | undefined>): string {
  return Object.entries(sections)
    .flatMap(([title, text]) => (text?.trim() ? `## ${title}\n\n${text.trim()}` : []))
    .join('\n\n');
}

export const singleLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** `text` with the line endings of `model`. If those are mixed, a line has its own, or that of the one it replaces. */
export function withEndingsOf(model: string, text: string): string {
  const endings = model.match(LINE_END) ?? [];
  const [first = '\n'] = endings;
  if (endings.every((each) => each === first)) return first === '\n' ? text : text.replace(LINE_END, first);

  const chosen: string[] = [];
  let [next, replaced] = [0, 0];
  for (const { added, removed, count } of diffArrays(linesOf(model), linesOf(text))) {
    const from = added ? next - replaced : next;
    for (let line = 0; !removed && line < count; line++)
      chosen.push((added && line >= replaced ? undefined : endings[from + line]) ?? chosen.at(-1) ?? first);
    replaced = removed ? count : 0;
    if (!added) next += count;
  }
  let line = 0;
  return text.replace(LINE_END, () => chosen[line++] ?? first);
}

/** `text` as a block of code that nothing in it can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}
