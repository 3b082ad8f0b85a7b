import type { KnownSetting } from './detect/known-settings.ts';
import { SHORTEST_KNOWN_VALUE } from './detect/known-values.ts';
import { isDescriptiveName, kindOfName } from './detect/names.ts';
import { scan } from './detect/scanner.ts';
import { isLocation, isRandom, isStandIn, isWordy } from './detect/values.ts';
import { classifyPath } from './files/classify.ts';
import { reasonToWithhold, secretEntries } from './files/secret-values.ts';

/** Names of hosts, buckets, models and the like: short lower-case parts with separators between. */
const SLUG = /^[a-z0-9]{1,14}(?:[._:/-][a-z0-9]{1,14})+$/;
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

function confidentFindings(text: string): string[] {
  return scan(text)
    .map(({ start, end }) => text.slice(start, end))
    .filter((value) => isConfidentValue(value));
}

export interface Learned {
  knownValues: string[];
  knownSettings: KnownSetting[];
}

/** What in a secret file should be masked everywhere. Any other file, such as a template, has nothing. */
export function learnFromFile(path: string, content: string): Learned {
  const file = classifyPath(path);
  if (!file || reasonToWithhold(file, content)) return { knownValues: [], knownSettings: [] };
  const values = confidentFindings(content);
  const knownSettings: KnownSetting[] = [];
  for (const { name, start, end } of secretEntries(file, content, scan)) {
    if (isDescriptiveName(name)) continue;
    const value = content.slice(start, end);
    const line = content.slice(content.lastIndexOf('\n', start) + 1, start);
    // A program that reads the file prints the value without the file's escapes.
    if (isConfidentValue(value, name)) values.push(value, value.replace(/\\(["'\\/$])/g, '$1'));
    else if (name && line.includes(name) && isPeculiar(value))
      knownSettings.push({ before: line.slice(line.lastIndexOf(name)), value });
  }
  return { knownValues: [...new Set(values)], knownSettings };
}

/** Not a word, a number or a default, which a template or a README would show under the same name. */
function isPeculiar(value: string): boolean {
  return /[a-z]/i.test(value) && ![isWordy, isStandIn, isLocation].some((is) => is(value)) && !SLUG.test(value);
}

/** The values of secret-named variables, and the secrets inside any others, such as the password in a URL. */
export function learnFromEnvironment(environment: Readonly<Record<string, string | undefined>>): string[] {
  const values = Object.entries(environment).flatMap(([name, value = '']) => {
    const isSecret = kindOfName(name) !== undefined && isConfidentValue(value, name);
    return isSecret ? [value] : confidentFindings(value);
  });
  return [...new Set(values)];
}
