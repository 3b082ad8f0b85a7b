import { memoize } from '../memo.ts';
import { ruleForNamedValue, type Setting } from './named-values.ts';
import { FOREIGN_PASSWORDS, inEachCase, kindOfName } from './names.ts';
import { type Separator, separatorAt } from './separators.ts';
import { matchAt, matchesAt, type Report } from './span.ts';

/** Every name that `kindOfName` accepts holds one of these. */
export const NAME_KEYWORDS = [
  ...'pass pwd pswd _pw secret token key psk cred auth salt pepper bearer sessid'.split(' '),
  ...[...' :="\'_'].map((next) => `_pat${next}`),
  ...[...' :="\'(<>*,`\n'].map((next) => `pw${next}`),
  ...FOREIGN_PASSWORDS,
].flatMap(inEachCase);

const NAME_TAIL = /[\w.-]{0,60}/y;
/** The start of a name, or the word before a lone "key", as in "API key". */
const NAME_HEAD = /(?<=(?<!\\)([A-Za-z]{1,20} (?=[kK]ey|KEY)|[\w.-]{0,80}))/y;
/** The part of a grep prefix, colour code or diff marker that reads as the start of a name. */
const LINE_PREFIX = /^.*-\d+-|^\d{1,3}m|^-(?=[A-Z_]{2})/;
/** The name in a word, if it says anything about a value. Most words that hold a keyword do not, and they recur. */
const nameOf = memoize((word) => {
  const name = word.replace(LINE_PREFIX, '');
  return kindOfName(name) && name;
});
const QUOTED =
  /(?:[bruf@LN]|\[)?(?:""(?=")|''(?='))?(?:"((?:[^"\\\n]|\\.){0,4096})"|'((?:[^'\\\n]|\\.){0,4096}(?='(?![\w\\]))|[^'\n]{0,4096})'|`([^`\n]{0,4096})`)/y;
/** The next parameter of a connection string or list, or the markup after a value. */
const NEXT_ITEM = String.raw`[;,](?:[A-Za-z_][a-z_]{2}|[A-Z_]{3}|[iI]d|db)[\w.-]{0,40}[=:]|</[\w:.-]{1,40}>|\]\]>`;
const NEXT_PARAMETER = String.raw`&(?:amp;)?[A-Za-z_][\w.-]{0,40}=|&&(?![^\s]{0,12}[#%^@]|\$\W)`;
/** An escaped line break or quote also ends a value, since the text may be a JSON string. */
const unquotedUntil = (end: string) =>
  new RegExp(String.raw`["']?((?:(?!${end})[^\s"'\x60\\\0-\x1f]|\\(?![nrt"'\\]|u00|\s)){4,100000})`, 'y');
const VARIABLE_VALUE = unquotedUntil(`${NEXT_ITEM}|&[A-Z_]{3,40}=`);
const EMBEDDED_VALUE = unquotedUntil(`${NEXT_ITEM}|${NEXT_PARAMETER}`);

/** Judges the value that follows the name around `index`. Returns the offset up to which nothing is left to find. */
export function findAssignment(text: string, index: number, report: Report): number {
  matchesAt(NAME_TAIL, text, index);
  const nameEnd = NAME_TAIL.lastIndex;
  const name = nameOf((matchAt(NAME_HEAD, text, index)?.[1] ?? '') + text.slice(index, nameEnd));
  const kind = name && kindOfName(name);
  const separator = kind && separatorAt(text, nameEnd);
  if (!separator) return nameEnd;

  const valueStart = nameEnd + separator.text.length;
  const before = text.slice(Math.max(0, nameEnd - name.length - 4), nameEnd - name.length);
  const quoted = matchAt(QUOTED, text, valueStart);
  const setting = settingOf(before, name, separator, quoted !== null);
  if (!setting) return nameEnd;
  // `NAME=value` as a word of its own runs to the next space, whatever it holds.
  const standsAlone = setting === 'literal' && separator.text === '=' && /(?:^|[\s"]|\\n)$/.test(before);
  const written = quoted ?? matchAt(standsAlone ? VARIABLE_VALUE : EMBEDDED_VALUE, text, valueStart);
  if (!written) return nameEnd;

  const raw = written[1] ?? written[2] ?? written[3] ?? '';
  const value = quoted ? raw : trimmed(raw, separator, standsAlone);
  const start = valueStart + written[0].length - raw.length - (quoted ? 1 : 0);
  const end = start + value.length;
  const isMarkup = separator.kind === 'element' && !/^(?:<\/|]]>)/.test(text.slice(end, end + 3));
  const ruleId = !isMarkup && ruleForNamedValue(name, kind, value, setting);
  if (ruleId) report(ruleId, start, end);
  // A rejected value may hold assignments of its own, but a long one is not read again for each of them.
  return ruleId ? end : Math.max(nameEnd, quoted ? start : end - 256);
}

function settingOf(before: string, name: string, { kind, text }: Separator, isQuoted: boolean): Setting | undefined {
  const isVariable = /^[A-Z][A-Z0-9_]*$/.test(name);
  const isFlag = name.startsWith('--');
  // A minifier arrives at `pw` by counting.
  if (name.length === 2 && /[,;]$|(?:var|let|nst) $/.test(before) && !isQuoted) return undefined;
  switch (kind) {
    case 'element':
      return /(?:<|<\w{1,2}:|=")$/.test(before) ? 'quoted' : undefined;
    case 'argument':
      if (text === ' ' && isVariable) return 'quoted';
      return isFlag && !text.includes(',') ? 'literal' : 'loose';
    case 'apart':
      return name.toLowerCase() === 'pass' && text.startsWith(' ') ? undefined : 'loose';
    case 'space':
      // In a sentence "pass" is a verb. Columns of output, such as a service's name and its hash, are not assignments.
      if (name.toLowerCase() === 'pass' && !text.includes(' is')) return undefined;
      // A macro that stands for anything but a string is code.
      if (/ine\s$/.test(before) && !isQuoted && isVariable) return undefined;
      if (text.trim() === '' && /^[a-z]+(?:-[a-z]+)+$/.test(name)) return undefined;
      return isVariable && before === 'ENV ' ? 'literal' : 'loose';
    default:
      // A verdict in a test report, and a part of a resource's name.
      if ((name === 'PASS' && text.includes(':')) || (text === ':' && /\d:$/.test(before))) return undefined;
      if (text === '=' && (isVariable || isFlag)) return 'literal';
      return isQuoted ? 'quoted' : 'bare';
  }
}

/** Drops the closing brackets, emphasis and punctuation that belong to the text around an unquoted value. */
function trimmed(value: string, separator: Separator, standsAlone: boolean): string {
  // Among other symbols, one more is likelier to belong to the value.
  if (/[!#$%^*@]./.test(value) && !separator.text.endsWith('*') && separator.text !== ':-') {
    if (standsAlone || separator.text.endsWith(' '))
      return separator.kind === 'space' ? value.replace(/[.,]$/, '') : value;
  }
  if (standsAlone) return value.replace(/[,;]$/, '');
  if (separator.text.endsWith('**')) return value.slice(0, value.lastIndexOf('**'));
  let end = value.length;
  while (end > 0 && end > value.length - 8) {
    const last = value.charAt(end - 1);
    const opener = '([{<'[')]}>'.indexOf(last)];
    if (opener ? value.includes(opener) : !',;.:'.includes(last)) break;
    end--;
  }
  return value.slice(0, end);
}
