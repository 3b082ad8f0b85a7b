const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})(.*)/;

/** The lines that are not in a fenced block of code, each with its index among all lines. */
export function proseLines(text: string): { line: string; index: number }[] {
  const prose: { line: string; index: number }[] = [];
  let open: string | undefined;
  for (const [index, line] of text.split(/\r?\n/).entries()) {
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
  const lines = markdown.split(/\r?\n/);
  const heading = new RegExp(`^#{1,${depth}}[ \\t]+(?=\\S)`);
  const starts = [{ line: '', index: -1 }, ...proseLines(markdown).filter(({ line }) => heading.test(line))];
  return starts.map(({ line, index }, order) => ({
    title: line.replace(heading, '').trim(),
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

/** `text`, which has LF line endings, with those of `model`. */
export function withEndingsOf(model: string, text: string): string {
  return model.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text;
}
