import type { Line } from '../detect/lines.ts';
import { kindOfName } from '../detect/names.ts';
import type { Scanner } from '../detect/scanner.ts';
import { type Finding, PRECAUTION, SECRET_FILE, type Span } from '../detect/span.ts';
import { isPath, isRandom } from '../detect/values.ts';
import { entriesOf } from './entries.ts';
import type { Entry } from './entry.ts';
import { isInert, isOrdinary, isSecretName, randomPartsOf } from './ordinary.ts';
import type { SecretFile } from './patterns.ts';

/** A finding in a secret file, with the name of its setting if it has one. */
export interface Found extends Finding {
  readonly name?: string;
}

export const asPrecaution = ({ start, end }: Span): Found => ({ ruleId: PRECAUTION, start, end });

/** Why a secret file cannot be shown at all, if that is so. A stray byte in a text, as from Latin-1, is no reason. */
export function reasonToWithhold(file: SecretFile, content: string): string | undefined {
  if (file.format === 'opaque') return `It is a secret file (${file.description}) that cannot be shown in part.`;
  if (content.includes('\0')) return `It is a secret file (${file.description}) and is not UTF-8 text.`;
  return undefined;
}

/**
 * What to mask in some lines of a secret file, besides what the rules find. What is not understood as a setting's
 * value is hidden as a precaution.
 */
export function findInSecretFile(file: SecretFile, text: string, lines: readonly Line[], scan: Scanner): Found[] {
  return entriesOf(
    file.format,
    lines.filter((line) => line.text.trim()),
  )
    .flatMap((entry) => secretsIn(entry, text.slice(entry.start, entry.end), file, scan))
    .map(({ name, start, end }) => (name ? { ruleId: SECRET_FILE, name, start, end } : asPrecaution({ start, end })));
}

const URL = /^[a-z][\w+:.-]*:\/\/\S+$/i;
const CONNECTION_STRING = /^(?:[A-Za-z][\w ]*=[^;]*;){2}/;

function secretsIn(entry: Entry, value: string, file: SecretFile, scan: Scanner): Entry[] {
  const { name } = entry;
  const part = (offset: number, text: string, partName = name): Entry[] =>
    text && !isInert(text)
      ? [{ name: partName, start: entry.start + offset, end: entry.start + offset + text.length }]
      : [];

  if (entry.isProse) return suspectWords(value).flatMap(({ 0: word, index }) => part(index, word));
  if (isInert(value)) return [];
  // The rules mask such a key line by line, as they do in any other text.
  if (/^-----BEGIN [A-Z ]+-----\\n/.test(value) && scan(value).length > 0) return [];
  if (value.includes('PRIVATE KEY')) return [entry];
  if (!isSecretName(name) && (URL.test(value) || CONNECTION_STRING.test(value))) return credentialsIn(value, part);
  if (isOrdinary(name, value, /^(?:npmrc|kubeconfig)$/.test(file.id) && name !== '')) return [];
  // Most of what looks random in Terraform's state is the id of a resource.
  return file.id === 'terraform-state' && !kindOfName(name) && name !== 'result' ? [{ ...entry, name: '' }] : [entry];
}

/** The password runs to the last `@`, since people do not always encode it. */
const USER_AND_PASSWORD = /^[^/]*\/\/([^/:@]*)(?::(?!(?<=(?:\.\w+|localhost):)\d{1,5}\/)(.*))?@(?=[^@]*$)/d;
const PARAMETER = /(?<=^|[?&;])([A-Za-z][\w .-]*)=/g;

/** Only the credentials in an address are secret, so that its host, port and database can be seen and changed. */
function credentialsIn(address: string, part: (offset: number, text: string, name?: string) => Entry[]): Entry[] {
  const isUrl = URL.test(address);
  const login = isUrl ? USER_AND_PASSWORD.exec(address) : null;
  const [, user = '', password = ''] = login ?? [];
  const [userAt = 0] = login?.indices?.[1] ?? [];
  const found = part(userAt + user.length + 1, password, 'password');
  if (randomPartsOf(user).length > 0) found.push(...part(userAt, user));

  const hostAt = login?.[0].length ?? (isUrl ? address.indexOf('//') + 2 : 0);
  const from = isUrl ? hostAt + address.slice(hostAt).search(/[/?;#]|$/) : 0;
  const rest = address.slice(from);
  for (const { 0: lead, 1: name = '', index } of rest.matchAll(PARAMETER)) {
    const after = rest.slice(index + lead.length);
    const [, quote = '', inQuotes] = (isUrl ? undefined : /^(['"])(.*?)\1(?=;|$)/.exec(after)) ?? [];
    const [value = ''] = inQuotes === undefined ? after.split(isUrl ? /[&;]/ : ';', 1) : [inQuotes];
    if (kindOfName(name) || /^(?:key|sig|signature)$/i.test(name))
      found.push(...part(from + index + lead.length + quote.length, value, name));
  }
  const isNew = ({ start }: Entry) => !found.some((other) => other.start <= start && start < other.end);
  return [...found, ...randomPartsOf(rest).flatMap(({ 0: text, index }) => part(from + index, text).filter(isNew))];
}

/** A last word that is introduced as an old value, as in `# was swordfish`. */
const INTRODUCED =
  /(?<=^[\s#;/]*(?:(?:it )?was|previously|formerly):? |\b(?:old|previous|former|pass(?:word)?|pw|pin|secret|token)(?: \w{1,12})?(?::| is| was) )\S+$/gi;
/** Dates, versions, tickets and names such as `oauth2`. */
const HARMLESS_WORD =
  /^(?:[\d.:/TZ-]{0,5}\d[\d.:/TZ-]*[.:/-]\d+Z?|v\d[\w.-]*|[A-Z]+-\d+|[a-z]+\d{1,3}|[a-z\d]{1,8}(?:[._/-][a-z\d]{1,8})+)$/;

/** The words in a comment or a command that could be secrets. */
function suspectWords(text: string): RegExpExecArray[] {
  const introduced = [...text.matchAll(INTRODUCED)].filter(([word]) => !isPath(word) && !URL.test(word));
  const end = introduced[0]?.index ?? text.length;
  const others = [...text.slice(0, end).matchAll(/[^\s"'`(#;,][^\s]*[^\s"'`),.:;]/g)].filter(([word]) => {
    if (word.length < 6 || HARMLESS_WORD.test(word) || isPath(word) || /:\/\/|^\$|^--/.test(word)) return false;
    return /\d/.test(word)
      ? /[A-Za-z]|^\d+$/.test(word)
      : word.length >= 12 && /^[^_./]+$/.test(word) && /[a-z][A-Z]/.test(word) && isRandom(word);
  });
  return [...others, ...introduced];
}
