/** Tells a secret file's lines from the rest of a command's output. */
import { type Line, linesOf, withoutGutter } from '../detect/lines.ts';
import { restOf } from '../files/entry.ts';
import type { SecretFile } from '../files/patterns.ts';
import { type Format, formatOf } from '../spelling/format.ts';

/** What is known of a secret file that a call may have printed. */
export interface Suspect {
  readonly path: string;
  readonly file: SecretFile;
  /** What it holds now. The output may show another version, or another file of that name. */
  readonly text: string | undefined;
  /** The call is known to print it, and does not merely name it. */
  readonly isPrinted: boolean;
  /** The call names it once, so if all of `text` is in the output, there is no other version of it there. */
  readonly isOnlyVersion: boolean;
}

/** What `diff`, `git blame` and `head` put before a line. */
const MARK = /^(?:[-+<>!] ?(?=\S)|\^?[\da-f]{7,40} (?:\S+ +)?\(.{10,120}? \d+\) )/;
/** What a shell, a harness or a viewer says among a file's lines. */
const REMARK =
  /^(?:[\w/.-]+: .*(?:No such file|Is a directory|Permission denied|not found|does not exist|cannot open|can't read|invalid option)|Exit code \d+$|Command exited with |Wall time: |Shell cwd was reset|==> .* <==$|--$|\((?:Bash completed with )?no output\)$)/;

const SHAPES: Partial<Record<Format, RegExp>> = {
  dotenv: /^\s*(?:#+ ?(?:\w+ )?)?(?:\w+(?:\s+-\w+)*\s+"?|\$env:)?[A-Za-z_][\w.-]* ?=|^(?:set -\w+|setenv|setx) \w+ /,
  yaml: /^\s*(?:- )?[\w."/-]+:\s/,
  json: /^\s*[{[]?\s*"/,
  xml: /^\s*</,
};
const ASSIGNMENT = /^\s*(?:[#;] ?)?[\w@/.:-]+\s*=/;
const SHAPES_OF_FILES: Partial<Record<SecretFile['format'], RegExp>> = {
  json: SHAPES.json,
  xml: SHAPES.xml,
  fields: /^\s*(?:machine|default|login|password|account)\s|^\S+:\S+$/,
  armoured: /^-----|^[A-Za-z\d+/]{20,}={0,2}$/,
  // A word alone, but not a commit's hash, a file's name or a number.
  lines: /^(?![\da-f]{40}$|[\w./-]+\.[a-z]{1,5}$|\d{1,3}$)\S{6,}$/,
};

function shapeOf({ path, file }: Suspect): RegExp {
  const format = formatOf(path);
  return SHAPES_OF_FILES[file.format] ?? SHAPES[format === 'shell' ? 'dotenv' : format] ?? ASSIGNMENT;
}

/** Whether a line in a viewer's output is plainly no value of the file's: a remark, or one of its names alone. */
export function isForeign({ text }: Line, suspect: Suspect): boolean {
  return REMARK.test(text) || (/^\w+$/.test(text) && `\n${suspect.text}`.includes(`\n${text}=`));
}

const trimmedLinesOf = (text = '') => new Set([...linesOf(text)].map((line) => line.text.trim()).filter(Boolean));
const nameIn = (line: string) => /([\w.-]+)["']?\s*[=:]/.exec(line)?.[1];

/** The lines of some output that may be the file's. `others` are the texts of the harmless files that it also shows. */
export function linesOfSuspect(suspect: Suspect, output: readonly Line[], others: readonly string[]): Line[] {
  const own = trimmedLinesOf(suspect.text);
  const ownNames = new Set([...own].map(nameIn));
  const harmless = trimmedLinesOf(others.join('\n'));
  const lines = output.map((line) => {
    if (own.has(line.text.trim())) return line;
    const bare = withoutGutter(line);
    return restOf(bare, MARK.exec(bare.text)?.[0].length ?? 0);
  });
  const present = new Set(lines.map(({ text }) => text.trim()));
  const isAllThere = suspect.isOnlyVersion && own.size > 0 && [...own].every((line) => present.has(line));
  const shape = shapeOf(suspect);

  return lines.filter((line) => {
    const text = line.text.trim();
    if (own.has(text)) return true;
    if (isAllThere || harmless.has(text) || REMARK.test(line.text) || !shape.test(line.text)) return false;
    if (suspect.isPrinted) return true;
    return own.size > 0
      ? nameIn(text) !== undefined && ownNames.has(nameIn(text))
      : /^(?:export )?[A-Z][A-Z\d_]*=|^\s*[\w"]*(?:key|secret|token|pass)/i.test(text);
  });
}
