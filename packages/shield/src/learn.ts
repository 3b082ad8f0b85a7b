/** What is learned is masked everywhere for good, and the archive is rewritten for it. So doubt speaks against it. */
import type { KnownSetting } from './detect/known-settings.ts';
import { KNOWN_VALUE, SHORTEST_KNOWN_VALUE } from './detect/known-values.ts';
import { isDescriptiveName, kindOfName } from './detect/names.ts';
import { scan } from './detect/scanner.ts';
import { PRECAUTION, SECRET_FILE } from './detect/span.ts';
import { isDefault, isLocation, isRandom, isStandIn, isTechnical } from './detect/values.ts';
import { classifyPath } from './files/classify.ts';
import { isSecretName } from './files/ordinary.ts';
import type { Secret } from './render.ts';
import { createShield, type Shield } from './shield.ts';

/** Names of hosts, buckets, models and the like: short lower-case parts with separators between. */
const SLUG = /^[a-z0-9]{1,14}(?:[._:/,-][a-z0-9]{1,14})+$/;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/**
 * Whether a secret value is distinctive enough to be masked wherever it appears. `name`, if it is known, lets a
 * passphrase of plain words count.
 */
export function isConfidentValue(value: string, name = ''): boolean {
  if (value.length < SHORTEST_KNOWN_VALUE || value.includes('-----') || isStandIn(value)) return false;
  if (isLocation(value)) return false;
  const kind = kindOfName(name);
  if (kind === 'password' || kind === 'key') {
    if (/\d/.test(value) || (value.length >= 16 && !/^[A-Z_]+$/.test(value))) return true;
  }
  if (SLUG.test(value)) return UUID.test(value);
  return (
    isRandom(value) || (/^\S+$/.test(value) && /[a-z]/.test(value) && /[A-Z!#%^*]/.test(value) && /\d/.test(value))
  );
}

export interface Learned {
  knownValues: string[];
  knownSettings: KnownSetting[];
}

type Teacher = Pick<Secret, 'value' | 'ruleId' | 'name' | 'readings'>;

/** What follows from masked secrets: a distinctive one is masked everywhere, and a plainer one after its name. */
export function learnFromSecrets(secrets: readonly Teacher[]): Learned {
  const learned: Learned = { knownValues: [], knownSettings: [] };
  for (const { value, ruleId, name = '', readings = [] } of secrets) {
    if (ruleId === PRECAUTION || (ruleId === SECRET_FILE && isDescriptiveName(name))) continue;
    for (const each of new Set([value, ...readings, ...(name ? shortenings(value, name) : [])])) {
      // The first release recorded what it had just learned from a file as a known value.
      const isMerelyInFile = (ruleId === SECRET_FILE || ruleId === KNOWN_VALUE) && !kindOfName(name);
      if (isConfidentValue(each, name) && !(isMerelyInFile && isTechnical(each.replaceAll('_', '/'))))
        learned.knownValues.push(each);
      else if (name && isPeculiar(each, name)) learned.knownSettings.push({ before: `${name}=`, value: each });
    }
  }
  return learned;
}

/** Readers differ on where an unquoted value ends: dotenv stops at any `#`, and a shell at `;`. A login may start with its user. */
function shortenings(value: string, name: string): string[] {
  const password = /auth|user|login|cred/i.test(name) ? value.replace(/^[a-z][\w.@-]{1,30}[:/]/, '') : value;
  const shorter = [value.replace(/#.*/, ''), value.replace(/;$/, ''), password];
  return shorter.filter(({ length }) => length >= Math.min(SHORTEST_KNOWN_VALUE, value.length - 1));
}

/** Such as `debug`, `INFO` or `PostgreSQL`, and not letters whose case is drawn at random. */
const WORD = /^(?:[a-z]*|[A-Z]*)(?:[A-Z][a-z]{2,})*[A-Z]*$/;

/** Not a default, nor a word under a harmless name, which a template or a README would show under the same name. */
function isPeculiar(value: string, name: string): boolean {
  if (value.length < 3 || isDefault(value) || isLocation(value)) return false;
  return isSecretName(name) || !(WORD.test(value) || /^[a-z\d]+[._:/-][a-z\d]+$/.test(value));
}

let rulesAlone: Shield | undefined;

/** The secrets in a whole secret file, as `shield` masks them. Any other file, such as a template, has none. */
export function secretsInFile(path: string, content: string, shield: Shield): readonly Secret[] {
  const masked = classifyPath(path) && shield.maskFile(path, content);
  return masked && !masked.withheld ? masked.secrets : [];
}

/** What in a secret file should be masked everywhere. Any other file, such as a template, has nothing. */
export function learnFromFile(path: string, content: string): Learned {
  rulesAlone ??= createShield();
  const { knownValues, knownSettings } = learnFromSecrets(secretsInFile(path, content, rulesAlone));
  // A secret inside a longer value, such as a token in a header, also turns up alone.
  const inner = knownValues.concat(knownSettings.map(({ value }) => value)).flatMap(confidentFindings);
  return { knownValues: [...new Set([...knownValues, ...inner])], knownSettings };
}

function confidentFindings(text: string): string[] {
  rulesAlone ??= createShield();
  return scan(text).length > 0 ? learnFromSecrets(rulesAlone.mask(text).secrets).knownValues : [];
}

/** Folders and the ids of keys, whose names only look like a secret's. */
const HARMLESS_VARIABLE = /^(?:(?:OLD|INIT_|__MISE_|DIRENV_)?PWD|GIT_SIGNING_?KEY)$/;

/** The values of secret-named variables, and the secrets inside any others, such as the password in a URL. */
export function learnFromEnvironment(environment: Readonly<Record<string, string | undefined>>): string[] {
  const values = Object.entries(environment).flatMap(([name, value = '']) => {
    if (HARMLESS_VARIABLE.test(name) || (value.includes('/') && isTechnical(value))) return [];
    const kind = kindOfName(name);
    const isTelling = kind === 'password' || kind === 'key' || (kind !== undefined && isRandom(value));
    return isTelling && isConfidentValue(value, name) ? [value] : confidentFindings(value);
  });
  return [...new Set(values)];
}
