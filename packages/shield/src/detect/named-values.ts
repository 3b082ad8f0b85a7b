import { rules } from '../rules/index.ts';
import type { NamedRule } from '../rules/rule.ts';
import { type NameKind, wordsOf } from './names.ts';
import { isLocation, isRandom, isStandIn, isWordy, wordiness } from './values.ts';

/**
 * How a value is written:
 * - `literal`: it can only be data, as in `NAME=value` or an argument of a command
 * - `quoted`: a string, which may also be a label or a message
 * - `bare`: unquoted, so it may be code
 * - `loose`: only next to its name, as in a sentence or a table
 */
export type Setting = 'literal' | 'quoted' | 'bare' | 'loose';

const namedRules = rules.filter((rule) => rule.type === 'named');
const shapes = new Map<NamedRule, RegExp>();

const IDENTIFIER = /^[!&*@$+~-]{0,3}[A-Za-z_$][\w$]*!?$/;
/** A call, index, member, generic or operator after a name, or an opening bracket. */
const SYNTAX = /^[!&*@$+~-]{0,3}(?:[\w$]+(?:[(<[,;?:)}]|!?\.[\w$#[(]|->|\|\||&&|=[^=]|==.)|[[{(/])/;
/** What minified code has, and a password hardly ever. */
const DENSE_SYNTAX = /[=!]==|\|\||\(\)|\(\w{1,2}[,)]|[(,?:]\w{1,2}[.(,]\w|\)[{};,]|^\d+[?)]|^0x[\dA-F]{1,8}$/;
const SECRET_WORD = /pass|pwd|secret|token|key|credential|auth/i;
const NAMING_WORD = /[pP]ass|[sS]ecret|[tT]oken|Key|Input|String|Bytes|Type|Value|Data|Buffer/;
const TECHNICAL_TERM =
  /base(?:32|58|64)|utf-?(?:8|16)|sha-?\d|md5|int(?:8|16|32|64)|argon2|pbkdf2|oauth2|bytes32|b64|v\d|latin-?1|rfc ?\d+|pkcs[#-]?\d+/gi;
const PASSWORD_HASH =
  /^\$(?:2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|[156y]|apr1)\$|^(?:sha\d{1,3}|pbkdf2_\w+)[-:$]|^ENC[[(]/;
const PUBLIC_VALUE =
  /^(?:pk_(?:live|test)_|pk\.eyJ|phc_|sb_publishable_|ssh-|0x[0-9a-fA-F]{40}$)|^[\^~>=<v]*\d{1,4}\.\d+(?![A-Za-z]\w{8})/;

/** A constant's or a function's name of several short parts, a number in C, a generic type, or markup. */
const FROM_A_PROGRAM =
  /^(?:[A-Z][A-Z\d]{0,11}(?:_[A-Z\d]{1,12}){3,}|\(?0x[\dA-Fa-f]{1,8}[UL]{1,3}\)?)$|^\*[A-Za-z_]\w*(?:_[a-z]{3,}$|\(\w*\)?;?$)|^[A-Z][a-z]{2}\w*(?:<[A-Z]\w*(?:[,>]|$)|>\()|^&(?:#x3C|lt);/;

/** The rule by which `value` is a secret when it is given that name, if there is one. */
export function ruleForNamedValue(name: string, kind: NameKind, value: string, setting: Setting): string | undefined {
  if (/PWD$/.test(name) && value.startsWith('/') && !name.includes('_')) return undefined;
  if (value.length < (kind === 'password' ? 4 : 8)) return undefined;
  if (setting !== 'literal' && FROM_A_PROGRAM.test(value) && !isScrambled(value)) return undefined;
  // What a check says when it passes.
  if (name === 'pass' && /\s\S+\s|[^ -~]{6}/.test(value)) return undefined;
  if (setting !== 'literal' && /^[a-z]{2,}\(.*\)$|^\[[\w^-]+\]\{/.test(value) && !isScrambled(value)) return undefined;
  if (setting === 'bare' && kind !== 'password' && /[{}[\]<>?,;]|^\(|\)$/.test(value) && !isScrambled(value))
    return undefined;
  if ((setting === 'bare' || setting === 'loose') && isCode(value)) return undefined;
  if (isStandIn(value) || isLocation(value) || PASSWORD_HASH.test(value) || PUBLIC_VALUE.test(value)) return undefined;
  const random = value.length >= 8 && isRandom(value) && isPlausibleKey(value);
  const vendor = random ? vendorRule(name, value) : undefined;
  if (vendor) return vendor;
  if (kind === 'password') return random || isChosenPassword(value, setting) ? 'password' : undefined;
  // The key of an object or a cache entry starts with a word and a separator.
  if (kind === 'hint' && /^[a-z]{3,}[/:]/.test(value)) return undefined;
  const shortest = {
    key: setting === 'literal' ? 8 : /\d/.test(value) ? 10 : 12,
    hint: 20,
    vendor: Number.POSITIVE_INFINITY,
  }[kind];
  if (random && value.length >= shortest) return 'api-key';
  return kind === 'key' && setting === 'literal' && value.length >= 12 && isMixed(value) ? 'api-key' : undefined;
}

/** Keys are printable ASCII, and are not regular expressions or lists of short names. */
function isPlausibleKey(value: string): boolean {
  return (
    /^[!-~]+$/.test(value) && !/\(\?[:!=<]|\\[bdsw]|\[[\^a0A]-?[z9Z\\]|^[a-z]{1,12}(?:[-_.:/][a-z]{1,12})+$/.test(value)
  );
}

/** Both cases, several symbols, and hardly a word: what a password generator makes, and no program or minifier does. */
function isScrambled(value: string): boolean {
  if (value.length < 10 || value.length > 64 || !/[a-z]/.test(value) || !/[A-Z]/.test(value)) return false;
  const breaksSyntax =
    /[A-Za-z\d][#@~]|[A-Za-z\d]![A-Za-z\d$]|[%^][^\w\s(=]|[^\w\s)\]][%^]|\W\d+[A-Za-z]{2}|^\d+[A-Za-z]{2}/;
  return breaksSyntax.test(value) && wordiness(value) < 0.6;
}

function isCode(value: string): boolean {
  if (isScrambled(value)) return false;
  const names = value.match(/[\w$]+/g) ?? [];
  if (names.some((name) => name.length >= 20 && wordiness(name) < (/^[^_]*\d[^_]*$/.test(name) ? 0.8 : 0.4)))
    return false;
  if (IDENTIFIER.test(value)) {
    const endsInNumber =
      isMixed(value) &&
      /^[A-Za-z]+\d+!?$|^[A-Z][a-z]+\d+[A-Za-z]+!?$|\d[\d!$]$|[A-Za-z][0134][a-z]\w*\d!?$/.test(value);
    if (endsInNumber && !SECRET_WORD.test(value)) return false;
    return isWordy(value) || (NAMING_WORD.test(value) && wordiness(value) > 0.4);
  }
  if (DENSE_SYNTAX.test(value)) return true;
  // Short names say nothing either way.
  const long = names.filter((name) => name.length > 2).join(' ');
  return SYNTAX.test(value) && (long === '' || wordiness(long) > (/[#%^@]/.test(value) ? 0.9 : 0.45));
}

/** Letters with digits, apart from those that belong to a term such as base64. */
function isMixed(value: string): boolean {
  return /[A-Za-z]/.test(value) && /\d/.test(value.replace(TECHNICAL_TERM, '')) && !/\s/.test(value);
}

function isChosenPassword(value: string, setting: Setting): boolean {
  if (!/[A-Za-z\d\xc0-\u1fff\u3040-\ud7ff]/.test(value)) return false;
  if (/^\d+$/.test(value)) return setting !== 'loose' && value.length >= 6 && !/^\d0+$|^123/.test(value);
  if (setting === 'literal')
    return isMixed(value) || !(SECRET_WORD.test(value) && isWordy(value)) || /[!@#%^*]/.test(value);
  if (value.length < 6 || !isPlausibleKey(value.replace(/[^ -~]|[-_.]/g, 'x').replaceAll(' ', ''))) return false;
  if (isMixed(value)) return true;
  if (setting === 'loose' || SECRET_WORD.test(value)) return false;
  const isPassphrase = /^[A-Za-z]{3,}(?:-[A-Za-z]{3,}){2,}$|^[a-z]{3,}(?: [a-z]{3,}){3,}$|^[a-z]{16,}$/.test(value);
  return isPassphrase || /^(?=.*[A-Za-z][!@#$%^&*+][A-Za-z!@#$%^&*]|[A-Za-z]{8,}[!#*]$)[!-~]+$/.test(value);
}

function vendorRule(name: string, value: string): string | undefined {
  const parts = wordsOf(name);
  const tails = parts.map((_, index) => parts.slice(index).join(''));
  const mentions = (vendor: string) =>
    vendor.length <= 3 ? parts.includes(vendor) : tails.some((tail) => tail.startsWith(vendor));
  return namedRules.find((rule) => rule.vendors.some(mentions) && shapeOf(rule).test(value))?.id;
}

function shapeOf(rule: NamedRule): RegExp {
  const shape = shapes.get(rule) ?? new RegExp(`^(?:${rule.body})$`);
  shapes.set(rule, shape);
  return shape;
}
