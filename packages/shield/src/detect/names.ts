import { memoize } from '../memo.ts';

/**
 * What a name says about its value:
 * - `password`: a secret that a person may have chosen
 * - `key`: a secret if it looks random
 * - `hint`: a secret if it looks random and is long
 * - `vendor`: a secret only if it has the shape of a vendor that the name mentions
 */
export type NameKind = 'password' | 'key' | 'hint' | 'vendor';

export const words = (list: string) => new Set(list.split(' '));

/** Words for a password in other languages, as they are spelt in identifiers. */
export const FOREIGN_PASSWORDS = 'kennwort senha contrasena wachtwoord haslo salasana heslo sifre parola'.split(' ');

const PASSWORD =
  /(?:passwd|passphrase|passcode|passwor[td]|passord|secret)$|^(?:db|store|key|user|admin|root|smtp|ssh|bind|ftp|mail)?(?:pass|pwd|pw|pswd|psk)$/;
const KEY =
  /(?:api|access|secret|private|auth|app|license|master|signing|encryption|preshared)key$|token$|^(?:credentials?|creds)$/;
const HINT = words('auth pat salt pepper bearer secrets passwords apikeys sessid phpsessid');
const SECRET_KEY_QUALIFIERS = words(
  'api access secret private priv auth app application license licence master signing sign encryption encrypt decryption ' +
    'crypto cipher aes hmac jwt session cookie shared preshared account admin service role client consumer subscription ' +
    'server webhook deploy unseal recovery security developer functions write ingest integration root',
);
/** Words that make what follows them public, or a mere label. */
const HARMLESS_BEFORE = words(
  'public pub publishable anon site cache foreign partition sort range row index idempotency idempotence dedup object ' +
    'storage lookup translation page next prev previous continuation pagination cursor sync cancellation cancel ' +
    'resume host gpg pgp kms hashed encrypted sealed websocket render first second compiler build project issue',
);
/** Words that make a name describe a secret instead of holding it. */
const HARMLESS_AFTER = words(
  'file files path dir url uri endpoint name names id ids arn ref type kind length len size count limit min max ttl ' +
    'expiry expires expiration at time timeout hash digest sha fingerprint checksum field label prefix suffix pattern ' +
    'regex format header param policy provider version address algorithm mode method error message text hint ' +
    'placeholder env var command cmd helper manager store source user username email host domain scope code rounds ' +
    'js ts tsx py go rb rs java md txt yml yaml',
);
const QUALIFYING_SUFFIX =
  /^(?:\d+|v\d|value|base|prod|production|dev|staging|test|live|old|new|b64|base64|hex|raw|plain)$/;

/** A word in lower case, in capitals and capitalised. */
export function inEachCase(word: string): string[] {
  return [...new Set([word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)])];
}

export function wordsOf(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** True when the name says that its value is an identifier, a location or something public. */
export function isDescriptiveName(name: string): boolean {
  const parts = wordsOf(name);
  return HARMLESS_AFTER.has(parts.at(-1) ?? '') || parts.includes('public') || parts.includes('publishable');
}

export const kindOfName = memoize(judgeName);

function judgeName(name: string): NameKind | undefined {
  // The shell's working directory, or the password in an ODBC connection string.
  if (name === 'PWD') return 'key';
  if (name === 'KEY') return 'hint';
  const parts = wordsOf(name);
  if (parts.includes('public')) return undefined;
  while (parts.length > 1 && QUALIFYING_SUFFIX.test(parts.at(-1) ?? '')) parts.pop();
  const last = parts.length - 1;
  if (parts[last] === 'id' && /^(?:secret|session)$/.test(parts[last - 1] ?? '')) {
    return parts[last - 1] === 'secret' ? 'hint' : undefined;
  }
  for (let index = last; index >= 0; index--) {
    const word = parts[index] ?? '';
    const before = parts[index - 1] ?? '';
    if (HARMLESS_AFTER.has(word)) return undefined;
    const kind = kindOfWord(word, before, name);
    if (!kind) continue;
    if (HARMLESS_BEFORE.has(before) && kind !== 'password') return undefined;
    if (before === 'hashed') return undefined;
    if (index === last) return kind;
    return kind === 'vendor' || kind === 'hint' ? 'vendor' : 'hint';
  }
  return undefined;
}

function kindOfWord(word: string, before: string, name: string): NameKind | undefined {
  if (PASSWORD.test(word) || FOREIGN_PASSWORDS.includes(word)) return 'password';
  if (KEY.test(word)) return 'key';
  if (HINT.has(word)) return 'hint';
  if ((word !== 'key' && word !== 'keys') || !before) return undefined;
  if (before === 'secret') return 'password';
  if (SECRET_KEY_QUALIFIERS.has(before)) return 'key';
  if (/^(?:this|my|your|our|new) key$/i.test(name)) return 'hint';
  // In code a key is usually a map's; in the environment it is usually a service's.
  return name === name.toUpperCase() ? 'hint' : 'vendor';
}
