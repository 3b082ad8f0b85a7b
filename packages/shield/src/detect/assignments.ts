import { ruleForNamedValue, type Setting } from './named-values.ts';
import { kindOfName } from './names.ts';
import { matchAt, type Report } from './span.ts';

/** Every name that `kindOfName` accepts holds one of these. */
export const NAME_KEYWORDS = [
  ...'pass pwd pswd _pw secret token key psk cred auth _pat salt pepper seed bearer sessid sessionid'.split(' '),
].flatMap((word) => [...new Set([word, word.toUpperCase(), word.replace(/^./, (first) => first.toUpperCase())])]);

const GUTTER = String.raw`(?: {0,12}\d{1,9}[\t→:])?`;
const NEXT_LINE = String.raw`\r?\n${GUTTER}[ \t]{1,40}`;
const SEPARATORS = [
  // `name: DB_PASSWORD` with `value:` after it, in YAML, JSON or XML
  `(?<pair>["']?,?(?:${NEXT_LINE}| )?["']?[vV]alue["']? ?[:=] ?)`,
  // `<password>value`
  String.raw`(?<element>(?: [\w:]{1,20}="[^"\n]{0,40}")?"?>(?:<!\[CDATA\[)?(?![=> ]))`,
  // `apiKey: string = value`, `password string = value`
  String.raw`(?<typed>\??:? {1,2}&?(?:[sS]tr(?:ing)?|SecretStr|text)\?? ?= ?)`,
  // `=`, `:`, `:=`, `=>`, a shell default, and the same after a quoted or emphasised name
  String.raw`(?<operator>["'\x60\]*]{0,3}[ \t]{0,40}(?:=>|[:?]=|:-|={1,3}|:(?!:))(?:\*\* )?(?:[ \t]?[|>][+-]?${NEXT_LINE}|[ \t]{0,40}))`,
  // a quoted argument or default: `setPassword("`, `"password", "`, `PASSWORD || "`, `PASSWORD '`
  String.raw`(?<argument>(?:\(|["'], ?|["']?[)\]]? ?(?:\|\||\?\?|or) ?| )(?=["']))`,
  // a flag, a sentence or a table
  String.raw`(?<space> (?:is|was|to):? |[ \t]{0,40}\|[ \t]{1,40}|[ \t]{1,40})`,
];
const NAME_TAIL = /[\w.-]{0,60}/y;
const SEPARATOR = new RegExp(SEPARATORS.join('|'), 'y');
const NAME_HEAD = /(?<=([\w.-]{0,80}))/y;
const QUOTED = /(?:[bruf@LN]|\[)?(?:"""|''')?(?:"((?:[^"\\\n]|\\.){0,4096})"|'([^'\n]{0,4096})'|`([^`\n]{0,4096})`)/y;
/** An escaped line break or quote ends a value, since the text may be a JSON string. */
const UNQUOTED = /["']?((?:[^\s"'`\\\p{Cc}]|\\(?![nrt"'\\]|u00|\s)){4,8192})/uy;
/** The next parameter of a query, connection string or list, or the markup after a value. */
const VALUE_END = /[&;,](?:amp;)?[A-Za-z_][\w.-]{0,40}[=:]|<\/|\]\]>|&&/;

/** Judges the value that follows the name around `index`. Returns the offset up to which nothing is left to find. */
export function findAssignment(text: string, index: number, report: Report): number {
  NAME_TAIL.lastIndex = index;
  NAME_TAIL.test(text);
  const nameEnd = NAME_TAIL.lastIndex;
  const separator = matchAt(SEPARATOR, text, nameEnd);
  if (!separator?.groups) return nameEnd;
  const valueStart = nameEnd + separator[0].length;
  const quoted = matchAt(QUOTED, text, valueStart);
  const written = quoted ?? matchAt(UNQUOTED, text, valueStart);
  const raw = written?.[1] ?? written?.[2] ?? written?.[3] ?? '';
  if (!written || raw.length < 4) return nameEnd;

  const name = (matchAt(NAME_HEAD, text, index)?.[1] ?? '') + text.slice(index, nameEnd);
  const kind = kindOfName(name);
  if (!kind) return nameEnd;

  const start = valueStart + written[0].length - raw.length - (quoted ? 1 : 0);
  const setting = settingOf(text, nameEnd - name.length, name, separator, quoted !== null);
  const value = quoted ? raw : trimUnquoted(raw, setting);
  const ruleId = setting && ruleForNamedValue(name, kind, value, setting);
  if (ruleId) report(ruleId, start, start + value.length);
  // A rejected value may hold assignments of its own, but a long one is not read again for each of them.
  return ruleId ? start + value.length : Math.max(nameEnd, start + (quoted ? 0 : value.length) - 256);
}

function settingOf(
  text: string,
  nameStart: number,
  name: string,
  separator: RegExpExecArray,
  isQuoted: boolean,
): Setting | undefined {
  const { element, argument, space, operator } = separator.groups ?? {};
  const before = text.slice(Math.max(0, nameStart - 4), nameStart);
  const isVariable = /^[A-Z][A-Z0-9_]*$/.test(name);
  if (element) return /(?:<|<\w{1,2}:|=")$/.test(before) ? 'quoted' : undefined;
  if (argument === ' ' && isVariable) return 'quoted';
  if (argument) return name.startsWith('--') && !argument.includes(',') ? 'literal' : 'loose';
  if (space) return isVariable && before === 'ENV ' ? 'literal' : 'loose';
  if (operator === '=' && (isVariable || name.startsWith('--'))) return 'literal';
  return isQuoted ? 'quoted' : 'bare';
}

/** Drops what belongs to the surrounding syntax: later parameters, closing brackets and punctuation. */
function trimUnquoted(raw: string, setting: Setting | undefined): string {
  const value = raw.slice(0, VALUE_END.exec(raw)?.index);
  const punctuation = setting === 'literal' ? ',;' : ',;.:';
  let end = value.length;
  while (end > 0 && end > value.length - 8) {
    const last = value.charAt(end - 1);
    const opener = '([{<'[')]}>'.indexOf(last)];
    if (opener ? value.includes(opener) : !punctuation.includes(last)) break;
    end--;
  }
  return value.slice(0, end);
}
