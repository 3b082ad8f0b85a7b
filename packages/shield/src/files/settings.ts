import type { Line } from '../detect/lines.ts';
import { isWordy } from '../detect/values.ts';
import { type Entry, entryAt, restOf } from './entry.ts';

/** How the shells, cmd and Dockerfiles set a variable. */
const KEYWORD = String.raw`(?:export|declare|typeset|readonly|local|set(?:env|x)?|SETX?|ENV|ARG)(?:[ \t]+-[\w-]+)*[ \t]+`;
const NAME = String.raw`//[^\s=]+|:?[\w@][\w.@/:-]*?(?:\[\])?`;
const ASSIGNMENT = new RegExp(
  String.raw`^\s*(?:- |(${KEYWORD}))?(["']?)(?:\$[eE]nv:|\$env\.)?(${NAME})(["']?)[ \t]*(?:=|:(?=\s|$))[ \t]*`,
);
/** fish and csh need no equals sign. */
const SPACED_ASSIGNMENT = new RegExp(String.raw`^\s*(?=set|SETX|ENV)(${KEYWORD})()([A-Za-z_]\w*)()[ \t]+`);
const STRUCTURE = /^\s*(?:\[[\w .:"/@[\]-]*\]|[-[\]{}(),"']+|-----[A-Z ]+-----["']?|\w+ (?:"[\w.-]+" )?\{)?$/;
const COMMENT = /^\s*(?:[#;]|\/\/ |(?:REM|rem|::) )/;
/** The lines of a shell script or a direnv file that set nothing. */
const COMMAND =
  /^\s*(?:(?:use|layout|dotenv|source|watch|strict|env_vars|PATH|path|MANPATH|log)(?:_\w+)?|\.|if|then|elif|else|fi|for|do|done|case|esac|eval|echo|unset|set|export|cd|exit|return|has|\[\[?)(?:[ \t;]|$)/;

/** What may follow a value: a comment, or in a shell the next statement or assignment. */
const AFTER_QUOTE = /^(?:[ \t]*[,;]?[ \t]*(?:$|#|\/\/)|[ \t]*(?:;|&&)[ \t]|[ \t]+[A-Za-z_]\w*=)/;
const END_OF_BARE = /\s#|$/;
const END_IN_SHELL = /\s#|[ \t]*(?:;|\s&&)(?=\s|$)|[ \t]+(?=[A-Za-z_]\w*=)|$/;
const DEFAULT = /^(\$\{\w+:?[-=])([^${}]*)\}$/;

interface OpenQuote {
  readonly mark: string;
  readonly name: string;
}

/** The values in the lines of a dotenv, shell, INI, TOML, YAML or properties file. */
export function readSettings(lines: readonly Line[]): Entry[] {
  let open: OpenQuote | undefined;
  return lines.flatMap((line, index) => {
    const entries: Entry[] = [];
    let left: Line | OpenQuote = { text: line.text.trimEnd(), start: line.start };
    if (open) left = readQuoted(left, open, entries);
    while ('text' in left && left.text) left = readStatement(left, entries, left.start > line.start);
    // A quote that never closes is the value's own to dotenv, and the next setting is then one again.
    const mark = 'mark' in left ? left.mark : undefined;
    const isStray = mark && /^(?:export )?[A-Z][A-Z\d]*(?:_[A-Z\d]+)*=./.test(lines[index + 1]?.text ?? '');
    open = 'mark' in left && !(isStray && !closesSoon(lines, index + 1, left.mark)) ? left : undefined;
    return entries;
  });
}

/** Whether the next line that holds the mark closes a value, and does not open one of its own. */
function closesSoon(lines: readonly Line[], from: number, mark: string): boolean {
  const line = lines.slice(from, from + 200).find(({ text }) => text.includes(mark));
  return line !== undefined && !line.text.includes(`=${mark}`) && !COMMENT.test(line.text);
}

const NOTHING_LEFT: Line = { text: '', start: 0 };

/** Adds what a line starts with to `entries`, and returns what is left of it, or the quote that it leaves open. */
function readStatement(line: Line, entries: Entry[], followsAnother: boolean): Line | OpenQuote {
  const { text } = line;
  const match = COMMENT.test(text) ? null : (ASSIGNMENT.exec(text) ?? SPACED_ASSIGNMENT.exec(text));
  const [lead = '', keyword, quoteBefore = '', name = '', quoteAfter] = match ?? [];
  // A line of base64 that ends in padding also reads as an assignment.
  const isPadding = /^=*["']?$/.test(text.slice(lead.length)) && /^[^_.:]*$/.test(lead) && !isWordy(name);
  if (!match || (isPadding && !/^[A-Z]+\d?=$/.test(text))) {
    if (followsAnother || COMMENT.test(text) || COMMAND.test(text)) entries.push(...readProse(line));
    else if (!STRUCTURE.test(text)) entries.push(...entryAt(line, /^\s*- /.exec(text)?.[0].length ?? 0, ''));
    return NOTHING_LEFT;
  }

  // YAML may put an anchor or a tag before a value.
  const property = lead.includes('=') ? '' : (/^(?:[&!][\w!-]+ +)*/.exec(text.slice(lead.length))?.[0] ?? '');
  const value = restOf(line, lead.length + property.length);
  // As in cmd's `set "NAME=value"`.
  if (quoteBefore && !quoteAfter) return readQuoted(value, { mark: quoteBefore, name }, entries);
  const [opening, mark] = /^\$?("""|'''(?=$|.*''')|["'`])/.exec(value.text) ?? [];
  if (opening && mark) return readQuoted(restOf(value, opening.length), { mark, name }, entries);
  if (/\s$/.test(lead) && value.text.startsWith('#')) return value;
  const end =
    ((keyword || followsAnother) && !value.text.startsWith('$(') ? END_IN_SHELL : END_OF_BARE).exec(value.text)
      ?.index ?? 0;
  if (!/^(?:[|>][+-]?|[[{]|\{\}|\[\])$/.test(value.text.slice(0, end))) entries.push(...valueAt(value, end, name));
  return afterValue(value, end);
}

/** For each quote mark: the ways to escape it inside a value, or else the mark. */
const MARKS: Record<string, RegExp> = {
  '"': /\\.|"/g,
  "'": /'\\''|'"'"'|''|'/g,
  '`': /`/g,
  '"""': /\\.|"""/g,
  "'''": /'''/g,
};

/** `line` starts inside the quotes. */
function readQuoted(line: Line, quote: OpenQuote, entries: Entry[]): Line | OpenQuote {
  const { text } = line;
  const { mark, name } = quote;
  const ends = [...text.matchAll(MARKS[mark] ?? /$/g)].flatMap(({ 0: found, index }) => (found === mark ? index : []));
  const end = ends.find((at) => AFTER_QUOTE.test(text.slice(at + mark.length, at + 200)));
  entries.push(...valueAt(line, end ?? text.length, name));
  if (end !== undefined) return afterValue(line, end + mark.length);
  return ends.length > 0 ? NOTHING_LEFT : quote;
}

function valueAt(line: Line, end: number, name: string): Entry[] {
  const written = line.text.slice(0, end);
  const [, lead] = DEFAULT.exec(written) ?? [];
  if (lead) return entryAt(line, lead.length, name, end - 1);
  const isCommand = /^\$\([a-z][\w-]*(?: .*)?\)$/.test(written);
  return entryAt(line, 0, isCommand ? '' : name, end).map((entry) => (isCommand ? { ...entry, isProse: true } : entry));
}

function afterValue(line: Line, end: number): Line {
  return restOf(line, end + (/^[ \t]*(?:[,;]|&&)?[ \t]*/.exec(line.text.slice(end))?.[0].length ?? 0));
}

/** A comment or a command. It may hold a setting, such as one that was commented out. */
export function readProse(line: Line): Entry[] {
  const at = line.text.search(/(?<=^|[\s#;])(?:\$env:)?(?:[A-Za-z_][\w.-]*=|(?<=^[\s#;]*)[A-Za-z_][\w.-]* = )[^\s=]/);
  const prose = entryAt(line, 0, '', at < 0 ? undefined : at).map((entry): Entry => ({ ...entry, isProse: true }));
  if (at < 0) return prose;
  return line.text.length > LONGEST_PROSE ? entryAt(line, 0, '') : [...prose, ...readSettings([restOf(line, at)])];
}

/** A longer line is no sentence, and is hidden whole. This also bounds how deep settings and comments nest. */
const LONGEST_PROSE = 4000;
