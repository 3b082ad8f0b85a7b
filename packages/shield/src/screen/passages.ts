/** Some output says itself which file each of its lines comes from. */
import { type Line, linesOf } from '../detect/lines.ts';
import { restOf } from '../files/entry.ts';
import type { ToolCall } from './types.ts';

/** Lines of a file within a longer text, without what a tool has put before them. */
export interface Passage {
  /** More than one where two files are compared. */
  readonly paths: readonly string[];
  readonly lines: Line[];
}

/** The lines of a text, without the colour codes at their ends. */
export function plainLinesOf(text: string): Line[] {
  return [...linesOf(text)].map((line) => {
    if (!line.text.includes('\x1b')) return line;
    const { text: rest, start } = restOf(line, LEADING_COLOURS.exec(line.text)?.[0].length ?? 0);
    return { text: rest.replace(TRAILING_COLOURS, ''), start };
  });
}

const COLOUR = String.raw`(?:\x1b\[[\d;]{0,40}[mK])`;
const LEADING_COLOURS = new RegExp(`^${COLOUR}+`);
const TRAILING_COLOURS = new RegExp(`${COLOUR}{1,4}$`);

const SEARCH_HIT = /^([^:\n]{1,400}?)(?::\d+:(?:\d+:)?|-\d+-|:(?! ))(?=.)/;

/** Lines such as `api/.env:4:KEY=value`. */
export function searchHitsIn(lines: readonly Line[]): Passage[] {
  return lines.flatMap((line) => {
    // `git grep` puts a revision before the path.
    const from = /^(?:HEAD|[\da-f]{7,40}|main|master)[~^\d]*:/.exec(line.text)?.[0].length ?? 0;
    const [lead, path] = SEARCH_HIT.exec(line.text.slice(from)) ?? [];
    return lead && path ? { paths: [path], lines: [restOf(line, from + lead.length)] } : [];
  });
}

const FILE_HEADER = /^(?:---|\+\+\+|\*\*\*) "?(?![\d,]+ [*-]{4})([^\t"]+)/;
const HUNK_HEADER = /^@@+ -\d+(?:,(\d+))? .*?\+\d+(?:,(\d+))? @@+/;
const CHANGE_MARK = new RegExp(`^[-+ ]?${COLOUR}*`);

/** The hunks of unified diffs. A hunk's header counts too, as it repeats a line from above. */
export function diffsIn(lines: readonly Line[]): Passage[] {
  const passages: Passage[] = [];
  let paths: string[] = [];
  let left = 0;
  for (const line of lines) {
    const hunk = HUNK_HEADER.exec(line.text);
    if (hunk) {
      left = Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1);
      passages.push({ paths, lines: [restOf(line, hunk[0].length)] });
    } else if (left > 0 && !/^(?:diff -|commit [\da-f]{7})/.test(line.text)) {
      if (line.text.startsWith('\\')) continue;
      left -= /^[-+]/.test(line.text) ? 1 : 2;
      passages.at(-1)?.lines.push(restOf(line, CHANGE_MARK.exec(line.text)?.[0].length ?? 0));
    } else {
      left = 0;
      const path = FILE_HEADER.exec(line.text)?.[1];
      if (path) paths = [...(line.text.startsWith('+++') ? paths : []), ...(path === '/dev/null' ? [] : [path])];
    }
  }
  return passages;
}

/** `[.env#4F2A]`, `/api/.env:` or `File: .env`; or a step in a tree of folders, such as `# api/` or `## .env#4F2A`. */
const HEADING = /^(?:\[(.+)#[\dA-F]{4}\]|((?:\/|[A-Z]:\\).*):|File: (.+))$|^(#+) (.+?)(?:#[\dA-F]{4})?$/;
/** As in `*12:KEY=value`, `  Line 12: KEY=value` or `L12: KEY=value`. */
const LINE_NUMBER = /^[ *]{0,8}(?:\d+[:|→\t]|Line \d+: |L\d+[:-] )/;

/** Some tools answer an edit or a search with numbered lines, from the file that a heading names or else from the only one in the call. */
export function excerptsIn(lines: readonly Line[], call: ToolCall): Passage[] {
  const steps = [onlyFile(call)];
  const passages: Passage[] = [{ paths: [steps.join('')], lines: [] }];
  for (const line of lines) {
    const number = LINE_NUMBER.exec(line.text)?.[0];
    if (number) passages.at(-1)?.lines.push(restOf(line, number.length));
    const [, tagged, listed, named, level = '#', titled] = HEADING.exec(line.text) ?? [];
    const name = tagged ?? listed ?? named ?? titled;
    if (name === undefined) continue;
    steps.splice(level.length - 1, steps.length, name);
    passages.push({ paths: [steps.join('')], lines: [] });
  }
  return passages;
}

function onlyFile({ action, input }: ToolCall): string {
  const paths = action?.type === 'edit' ? action.paths : [Object(input).path];
  return paths.length === 1 && typeof paths[0] === 'string' ? paths[0] : '';
}
