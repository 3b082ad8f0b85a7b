/** Judgements on a value alone: is it a stand-in, is it made of words, could a machine have drawn it? */

const TEMPLATE =
  /\$\{(?:[\w.]+(?:[}:[(?/%#-]|$)|[ {!])|\$\((?:[a-z][\w-]+(?:[ )]|$)|[A-Za-z_.]{3,}\)|[ <])|\{\{(?:$|[ .-]|\w+(?:[ .|}]|$))|#\{\w[\w.]+(?:[}[(]|$)|<%(?:[= -]|$)|^\{[\w.[\]'"!:()-]*\}|^\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_][a-z0-9_]*|\d)(?:$|[:/.[-])|^%\w+%$|%\(\w+\)|^%[-+#\d.]*[a-z]$|^<[^<>]*>$|^<[a-z_ -]+$|^\[[\w -]*\]$|^__\w+__$|^@\w+@$/;
const FILLER = /x{5}|X{5}|[_-](?:x{3,4}|X{3,4})$|\*{3}|•|…|\.{3}|#{4}|0{12}/;
const STAND_IN_WORD =
  /example|Example|EXAMPLE|placeholder|redacted|REDACTED|change[_-]?(?:me|it|this)|CHANGE_?ME|(?:^|[^a-zA-Z0-9])(?:[yY]our|YOUR|[dD]ummy|DUMMY|[fF]ake|FAKE|[sS]ample|mock|generate|replace|REPLACE|insert|INSERT|TODO)|[_-](?:here|HERE)$/;
/** Fragments of the keys that vendors print in their documentation, or fix in their emulators. */
const DOCUMENTED =
  /SflKxwRJSMeK|KMUFsIDTnFmy|TJVA95OrM7E2|4eC39HqLyjWD|BQokikJOvBiI|Eby8vdM02xNO|C2y6yDjf5\/R\+|QWxhZGRpbjpv|AAHdqTcvCH1v|16C7e42F292c|ac0974bec39a|2YotnFZFEjr1|tGzv3JOkF0XG|mF_9\.B5f-4|dXNlcjpwYXNz|dXNlcm5hbWU6cGFz/;
const DEFAULT_PASSWORD =
  /^(?:(?:my|some|the|new|old|test|dev|db|top|super|wrong|bad|invalid|valid|secure|strong)[_ -]?)*(?:pa[s$]{2}(?:w[o0]rd|wd|phrase)?|pwd?|secret|token|key|test(?:ing)?|admin|root|user(?:name)?|guest|postgres|mysql|redis|default|foo|bar|baz|foobar|string|value|x-oauth-basic|true|false|yes|no|on|off|null|nil|none|undefined|empty|required|optional|hidden|enabled|disabled|auto|unset|not[_-]?set|x+)(?:1|2|123|1234|12345|123456)?$/i;

/** True for a reference, template, mask or documented example that stands where a secret would. */
export function isStandIn(value: string): boolean {
  return TEMPLATE.test(value) || isDefault(value);
}

/** True for a value that many set-ups share, such as `postgres` or `changeme`. */
export function isDefault(value: string): boolean {
  return isFiller(value) || DEFAULT_PASSWORD.test(value);
}

/** True for text typed to fill a format. */
export function isFiller(value: string): boolean {
  return (
    FILLER.test(value) || STAND_IN_WORD.test(value) || DOCUMENTED.test(value) || isRepetitive(value) || isCounted(value)
  );
}

/** True when most characters follow on from the one before, as in `abc123`. */
function isCounted(value: string): boolean {
  const sample = value.slice(-64).toLowerCase();
  let steps = 0;
  for (let index = 1; index < sample.length; index++) {
    if (sample.charCodeAt(index) === sample.charCodeAt(index - 1) + 1) steps++;
  }
  return steps > sample.length * 0.55;
}

function isRepetitive(value: string): boolean {
  return value.length >= 6 && new Set(value.slice(-48)).size <= (value.length >= 12 ? 4 : 1);
}

const SEGMENT = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
const ABBREVIATION =
  /^(?:[ai]|id|db|to|of|is|in|on|or|by|as|at|my|no|ui|js|ts|io|os|fs|ok|up|str|ctx|cfg|src|tmp|msg|pwd|jwt|ssh|ssl|tls|sql|xml|html|https?|smtp|npm|css|sdk|std|cmd|pkg|json|csrf|gcp|ptr)$/;
const UNSPEAKABLE =
  /^[^aeiouy]+$|[^aeiouy]{5}|[aeiou]{4}|q[^ul]|j[^aeiou]|[^aeiounxtz]z|[^aeiounb]j|[^aeiou]x|^x[^aeiou]|[vz][^aeiouyzl]|uu|yy|ii./;

/** The share of a value that forms words: near 1 for an identifier or a phrase, and near 0.2 for random letters. */
export function wordiness(value: string): number {
  const sample = value.slice(0, 200);
  let spoken = 0;
  let other = (sample.match(/\d(?=[A-Za-z])/g)?.length ?? 0) * 1.5;
  for (const segment of sample.match(SEGMENT) ?? []) {
    const word = segment.toLowerCase();
    // A short word arises by chance more easily, so it counts for less.
    if (ABBREVIATION.test(word)) spoken += word.length - 1;
    else if (word.length > 2 && !UNSPEAKABLE.test(word)) spoken += word.length - (word.length < 5 ? 1 : 0);
    else if (word.length > 11 && isCompound(word)) spoken += word.length;
    else other += word.length;
  }
  return spoken / (spoken + other || 1);
}

/** Words run together break the rules of spelling where they meet, but keep their share of vowels. */
function isCompound(word: string): boolean {
  return (word.match(/[aeiou]/g)?.length ?? 0) >= word.length * 0.33 && (word.match(/[jqxzkwv]/g)?.length ?? 0) <= 1;
}

const WORDY = 0.71;
export const isWordy = (value: string) => wordiness(value) > WORDY;

const HEX_OR_UUID = /^(?:0x)?(?=.*\d)[0-9a-f-]{16,}$/i;

/** True for a value that looks drawn at random. */
export function isRandom(value: string): boolean {
  if (/\s/.test(value) || !/[A-Za-z]/.test(value) || isFiller(value)) return false;
  if (HEX_OR_UUID.test(value)) return true;
  // The longer a run without separators, the more of it must be words for it to pass as an identifier.
  if (wordiness(value) <= (/^[A-Za-z0-9]{20,}$/.test(value) ? 0.8 : WORDY)) return true;
  // A long label can outweigh the random part that follows it.
  return (value.match(/[A-Za-z0-9]{20,}/g) ?? []).some((part) => /\d/.test(part) && !isWordy(part));
}

/** The start of a path that leaves no doubt: a usual top folder, a drive, a share, the home or the present folder. */
const ROOT =
  /^(?:\/(?:home|Users|mnt|media|Volumes|cygdrive|root|usr|var|etc|opt|srv|tmp|run|bin|lib|dev|private|nix|snap|data|app|work|workspaces?|Applications|Library|System)(?:\/|$)|\/[a-z]\/Users\/|(?:~|\.{1,2}|\$HOME|\$PWD|\$\{\w+\}|%\w+%)[/\\][\p{L}\d_.]|[A-Za-z]:[\\/]+[\p{L}\d_.]|\\\\[\w.$-]+\\)/u;
const ANY_PATH = /^\/?[\p{L}\d_.][\p{L}\d_.@+ ()-]*(?:\/[\p{L}\d_.@+ ()-]+)*\/?$/u;

/** True for the path of a file or a folder. Base64 may also hold slashes, but no words between them. */
export function isPath(value: string): boolean {
  if (ROOT.test(value)) return !/[!#^*"`<>|]/.test(value);
  if (value.length > 1000 || !ANY_PATH.test(value)) return false;
  if (value.startsWith('/')) return /^[a-z\d._/-]+$/.test(value) || wordiness(value) > 0.6;
  return /\/[\w.-]+\.[a-z]{2,6}$/.test(value) && isWordy(value);
}

/**
 * True for the name of a model, a class, a branch or a version, for a list or for a time: words and small numbers, with
 * separators that a passphrase would not have.
 */
export function isTechnical(value: string): boolean {
  if (/^(?:\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|(?:ami|vpc|subnet|sg|i|vol|snap|eni)-[\da-f]{8,17})$/.test(value))
    return true;
  if (!/^[\w./,=@[\]" -]+$/.test(value) || !/[/,[]|=.|\..+\.|@\d/.test(value)) return false;
  const isPlain = (part: string) =>
    part.length <= 6 ||
    /^\d{1,8}$/.test(part) ||
    (!/[a-z]\d+[a-z]+\d/i.test(part.slice(3)) && wordiness(part.replace(/\d/g, '')) > 0.6);
  const parts = value.split(/[\W_]+/);
  return parts.every(isPlain) && (/^[^A-Z]+$/.test(value) || parts.some((part) => /^[A-Z]?[a-z]{5,}$/.test(part)));
}

const LOCATION =
  /^(?:[a-z][a-z0-9+.-]{1,20}:\/\/|arn:|\/[a-z0-9._-]{2,}\/[\w.@-]{2,}|[\w.+-]+@[a-z0-9-]+\.[a-z.]{2,}$)|\.(?:json|ya?ml|pem|key|crt|txt|[cm]?[jt]sx?|py|env|p12|md|html|png)$/;

/** True for a path, URL or address: where something is, and not the thing itself. */
export function isLocation(value: string): boolean {
  if (isPath(value)) return true;
  return (
    LOCATION.test(value) && !/^\/[A-Za-z0-9+/]{0,20}(?:[A-Z][a-z]?\d|\d[a-z]?[A-Z]|\+)[A-Za-z0-9+/=]*$/.test(value)
  );
}
