/** Which values in a secret file are ordinary settings, that the agent needs to see. */
import { kindOfName, words, wordsOf } from '../detect/names.ts';
import { isPath, isRandom, isTechnical, isWordy } from '../detect/values.ts';

/** Values that say nothing secret under any name: switches, references, armour lines and placeholders. */
const INERT =
  /^(?:true|false|yes|no|on|off|null|none|\$[A-Z_]+|-----[A-Z ]+-----|[ :/.@-]*(?:(?:\$\{[\w.]+(?::?\?[^}]*)?\}|\{\{\w+\}\})[ :/.@-]*)+)$/i;
/** What a template or a filter leaves in a value's place. That one is still to be filled in is worth knowing. */
const UNFILLED =
  /^(?:<[a-z _-]+>|\*{3,}|\.{3}|(?:[a-z]+[_-]){0,2}x{3,}|your[_-][a-z_-]+|[a-z_-]+[_-]here|todo|\[?redacted\]?)$/i;

const COMMON_VALUES = [
  String.raw`-?\d{1,5}|\d{1,3}0{3,}|\d{1,5} ?(?:ms|[smhdw%]|[kmgt]i?b?)`,
  String.raw`[v^~]?\d{1,4}(?:\.\d{1,4}){1,3}(?:[:/]\d{1,5})?`,
  'prod(?:uction)?|dev(?:elopment)?|staging|test|local|localhost(?::\\d{1,5})?|trace|debug|info|warn(?:ing)?|error',
  String.raw`(?:[a-z\d-]+\.)+(?:com|org|net|io|dev|app|cloud|local|internal|test)(?::\d{1,5})?`,
  String.raw`[a-z]{2}_[a-z]{2}(?:\.utf-?8)?|utf-?8|utc|[\d*/,-]+(?: [\d*/,-]+){4}|[*~^]`,
];
const COMMON_VALUE = new RegExp(`^(?:${COMMON_VALUES.join('|')})$`, 'i');

/** The last words of names that hold ordinary settings. */
const SETTING = words(
  'env environment host hosts hostname server servers port region zone level mode name names user username url urls ' +
    'uri endpoint registry domain domains origin origins path dir folder file bucket database db schema table driver ' +
    'type kind version format output locale lang language tz timezone timeout interval provider model models context ' +
    'cluster namespace protocol email from sender repository repo branch xmlns encoding flags features id prefix title ' +
    'theme currency country connection channel queue topic image tag profile project stage scope scopes issuer audience ' +
    'algorithm strategy engine backend adapter dialect mailer disk store opts options args size limit ttl expiry in ' +
    'schedule cron address addr platform target deployment index service app encryption charset scheme client site ' +
    'alg sslmode profiles command sku storage class',
);
const SETTING_PREFIX = words('model feature flag log enable disable use max min allowed cors');
const REVISION = words('commit revision rev sha release version tag ref digest');
/** A build tool puts the variables with these prefixes into what it sends to browsers. */
const PUBLIC_PREFIX = /^(?:(?:NEXT|NUXT|EXPO)_PUBLIC|PUBLIC|VITE|REACT_APP|VUE_APP|GATSBY|STORYBOOK)_/;
const SECRET_WORD = words('pin otp totp cvv cvc seed mnemonic phrase');

/** What Helm, Jinja or ERB fill in. */
const EXPRESSION = /^(?:\{\{[ -].* -?\}\}|<%=? .* %>)$/;
/** What a chosen or generated password has, and an ordinary setting does not. */
const PASSWORD_LIKE = /[A-Za-z\d][!#$%^&*]|^[\w.-]+:(?!\d+$)[^\s/:]*[A-Z][^\s/:]*$|\s-p\S{4}/;

export const isInert = (value: string) => [INERT, UNFILLED, EXPRESSION].some((pattern) => pattern.test(value));

/** Whether a name says that its value is a secret, however plain that looks. */
export function isSecretName(name: string): boolean {
  const own = name.replace(PUBLIC_PREFIX, '');
  const kind = kindOfName(own);
  return (
    kind === 'password' ||
    kind === 'key' ||
    /(?:^|_)PASS(?:WORD)?_(?:USER|EMAIL|DB|DATABASE|HOST|SERVER|APP|SERVICE)$/i.test(own) ||
    wordsOf(own)
      .slice(-2)
      .some((word) => SECRET_WORD.has(word))
  );
}

/** `hasFixedNames` is for a tool's own configuration, in which a secret always has a telling name. */
export function isOrdinary(name: string, value: string, hasFixedNames: boolean): boolean {
  if (isSecretName(name)) return isPath(value) && kindOfName(name) !== 'password';
  // A name with no value, as `cut -d= -f1` prints it.
  if (!name && /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/.test(value) && isWordy(value)) return true;
  if (COMMON_VALUE.test(value) || isPath(value)) return true;
  const parts = wordsOf(name);
  const last = parts.at(-1) ?? '';
  if (REVISION.has(last) && /^(?:sha256:)?[\da-f]{7,64}$/.test(value)) return true;
  if (kindOfName(name.replace(PUBLIC_PREFIX, ''))) return false;
  if (PUBLIC_PREFIX.test(name) || (name && isTechnical(value))) return true;
  const isSetting = hasFixedNames || SETTING.has(last) || SETTING_PREFIX.has(parts[0] ?? '');
  const isScrambled = (run: string) => /[a-z]/.test(run) && /[A-Z]/.test(run) && isRandom(run);
  const hasScrambled = value.match(/[A-Za-z\d]{10,}/g)?.some(isScrambled);
  return (
    isSetting && randomPartsOf(value).length === 0 && !hasScrambled && (hasFixedNames || !PASSWORD_LIKE.test(value))
  );
}

/** The stretches of a value that a machine may have drawn. A model's or a bucket's name has only short parts. */
export function randomPartsOf(value: string): RegExpExecArray[] {
  return [...value.matchAll(/[\w+-]{16,}/g)].filter(
    ([part]) => isRandom(part) && /[A-Za-z\d]{12}/.test(part) && !/^[\d_-]+$|^\d{12}-/.test(part),
  );
}
