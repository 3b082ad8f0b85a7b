import { GUTTER } from './lines.ts';
import { ruleForNamedValue, type Setting } from './named-values.ts';
import { kindOfName } from './names.ts';
import { matchAt, type Report } from './span.ts';

/** Every name that `kindOfName` accepts holds one of these. */
export const NAME_KEYWORDS = [
  ...'pass pwd pswd _pw secret token key psk cred auth _pat salt pepper bearer sessid'.split(' '),
].flatMap((word) => [...new Set([word, word.toUpperCase(), word.replace(/^./, (first) => first.toUpperCase())])]);

const NEXT_LINE = String.raw`\r?\n${GUTTER}?[+-]?[ \t]{0,40}`;
const SEPARATORS = [
  // `name: DB_PASSWORD` with `value:` after it, in YAML, JSON, XML or a property list
  `(?<pair>["']?,?(?:${NEXT_LINE}| )?["']?[vV]alue["']? ?[:=] ?|</key>(?:${NEXT_LINE})?<string>)`,
  // a Terraform variable's default, and a secret set with a forge's command line
  String.raw`(?<later>" \{(?:${NEXT_LINE}(?:type|description|sensitive) [^\n]{1,200}){0,3}${NEXT_LINE}default +?= | (?:--body|-b) )`,
  // `<password>value`
  String.raw`(?<element>(?: [\w:]{1,20}="[^"\n]{0,40}")?"?>(?:<!\[CDATA\[)?(?![=> ]))`,
  // `apiKey: string = value`, `password string = value`
  String.raw`(?<typed>\??:? {1,2}&?(?:[sS]tr(?:ing)?|SecretStr|text)\?? ?= ?)`,
  // a value on the next line, or a label of several words
  String.raw`(?<apart>"?:${NEXT_LINE}(?:- )?(?=\S{8,200}(?:\r?\n|$))| (?:for [\w@.' -]{1,40}|\d): )`,
  // `=`, `:`, `:=`, `=>`, a shell default, and the same after a quoted or emphasised name
  String.raw`(?<operator>["'\x60[\]*]{0,3}[ \t]{0,40}(?:=>|<-(?= )|[:?]=|:-|={1,3}|:(?!:|\d{1,9}[:-]))(?:\*\* )?(?:[ \t]?[|>][+-]?${NEXT_LINE}|[ \t]{0,40}(?:!!str |&\w{1,40} )?))`,
  // a quoted argument or default: `setPassword("`, `"password", "`, `PASSWORD || "`, `PASSWORD '`
  String.raw`(?<argument>(?:\(|["'], ?|["']?[)\]]? ?(?:\|\||\?\?|or) ?| )(?=["']))`,
  // a flag, a sentence or a table
  String.raw`(?<space> (?:is|was|to):? |[ \t]{0,40}\|[ \t]{1,40}|[ \t]{1,40}(?=\S{6}))`,
];
const NAME_TAIL = /[\w.-]{0,60}/y;
const SEPARATOR = new RegExp(String.raw`(?:${SEPARATORS.join('|')})(?=[^\s=].{3})`, 'y');
/** The start of a name, or the word before a lone "key", as in "API key". */
const NAME_HEAD = /(?<=(?<!\\)([A-Za-z]{1,20} (?=[kK]ey|KEY)|[\w.-]{0,80}))/y;
/** The part of a grep prefix, colour code or diff marker that reads as the start of a name. */
const LINE_PREFIX = /^.*-\d+-|^\d{1,3}m|^-(?=[A-Z_]{2})/;
const QUOTED =
  /(?:[bruf@LN]|\[)?(?:""(?=")|''(?='))?(?:"((?:[^"\\\n]|\\.){0,4096})"|'([^'\n]{0,4096})'|`([^`\n]{0,4096})`)/y;
/** The next parameter of a connection string or list, or the markup after a value. */
const NEXT_ITEM = String.raw`[;,][A-Za-z_][\w.-]{0,40}[=:]|</|\]\]>`;
const NEXT_PARAMETER = String.raw`&(?:amp;)?[A-Za-z_][\w.-]{0,40}=|&&`;
/** An escaped line break or quote also ends a value, since the text may be a JSON string. */
const unquotedUntil = (end: string) =>
  new RegExp(String.raw`["']?((?:(?!${end})[^\s"'\x60\\\0-\x1f]|\\(?![nrt"'\\]|u00|\s)){4,100000})`, 'y');
const VARIABLE_VALUE = unquotedUntil(NEXT_ITEM);
const EMBEDDED_VALUE = unquotedUntil(`${NEXT_ITEM}|${NEXT_PARAMETER}`);

/** Judges the value that follows the name around `index`. Returns the offset up to which nothing is left to find. */
export function findAssignment(text: string, index: number, report: Report): number {
  NAME_TAIL.lastIndex = index;
  NAME_TAIL.test(text);
  const nameEnd = NAME_TAIL.lastIndex;
  const separator = matchAt(SEPARATOR, text, nameEnd);
  if (!separator) return nameEnd;
  const head = matchAt(NAME_HEAD, text, index)?.[1] ?? '';
  const name = (head + text.slice(index, nameEnd)).replace(LINE_PREFIX, '');
  const kind = kindOfName(name);
  if (!kind) return nameEnd;

  const valueStart = nameEnd + separator[0].length;
  const before = text.slice(Math.max(0, nameEnd - name.length - 4), nameEnd - name.length);
  const quoted = matchAt(QUOTED, text, valueStart);
  const setting = settingOf(before, name, separator, quoted !== null);
  if (!setting) return nameEnd;
  // `NAME=value` as a word of its own runs to the next space, whatever it holds.
  const standsAlone = setting === 'literal' && separator[0] === '=' && !/\S$/.test(before);
  const written = quoted ?? matchAt(standsAlone ? VARIABLE_VALUE : EMBEDDED_VALUE, text, valueStart);
  if (!written) return nameEnd;

  const raw = written[1] ?? written[2] ?? written[3] ?? '';
  const value = quoted ? raw : standsAlone ? raw.replace(/[,;]$/, '') : trimPunctuation(raw);
  const start = valueStart + written[0].length - raw.length - (quoted ? 1 : 0);
  const end = start + value.length;
  const isMarkup = separator.groups?.element && !/^(?:<\/|]]>)/.test(text.slice(end, end + 3));
  const ruleId = !isMarkup && ruleForNamedValue(name, kind, value, setting);
  if (ruleId) report(ruleId, start, end);
  // A rejected value may hold assignments of its own, but a long one is not read again for each of them.
  return ruleId ? end : Math.max(nameEnd, quoted ? start : end - 256);
}

function settingOf(before: string, name: string, separator: RegExpExecArray, isQuoted: boolean): Setting | undefined {
  const { element, apart, argument, space, operator } = separator.groups ?? {};
  const isVariable = /^[A-Z][A-Z0-9_]*$/.test(name);
  if (element) return /(?:<|<\w{1,2}:|=")$/.test(before) ? 'quoted' : undefined;
  if (argument === ' ' && isVariable) return 'quoted';
  if (argument) return name.startsWith('--') && !argument.includes(',') ? 'literal' : 'loose';
  // In a sentence "pass" is a verb, and in a test report a verdict.
  if (space ? name.toLowerCase() === 'pass' : name === 'PASS' && operator?.includes(':')) return undefined;
  if (apart) return 'loose';
  // Columns of output, such as a service's name and its hash, are not assignments.
  if (space && /^[ \t]+$/.test(space) && /^[a-z]+(?:-[a-z]+)+$/.test(name)) return undefined;
  if (space) return isVariable && before === 'ENV ' ? 'literal' : 'loose';
  if (operator === '=' && (isVariable || name.startsWith('--'))) return 'literal';
  return isQuoted ? 'quoted' : 'bare';
}

/** Drops the closing brackets and punctuation that belong to the text around a value. */
function trimPunctuation(value: string): string {
  let end = value.length;
  while (end > 0 && end > value.length - 8) {
    const last = value.charAt(end - 1);
    const opener = '([{<'[')]}>'.indexOf(last)];
    if (opener ? value.includes(opener) : !',;.:'.includes(last)) break;
    end--;
  }
  return value.slice(0, end);
}
