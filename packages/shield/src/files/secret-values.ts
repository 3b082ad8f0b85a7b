import { kindOfName, wordsOf } from '../detect/names.ts';
import type { Scanner } from '../detect/scanner.ts';
import type { Finding } from '../detect/span.ts';
import { isRandom } from '../detect/values.ts';
import { type Entry, entriesOf } from './entries.ts';
import type { SecretFile } from './patterns.ts';

/** Values that say nothing secret under any name: switches, references, armour lines and placeholders. */
const INERT = /^(?:true|false|yes|no|on|off|null|none|\$\{[\w.]+\}|\$[A-Z_]+|-----[A-Z ]+-----|\{\{\w+\}\})$/i;
const COMMON_SETTING =
  /^(?:\d{1,5}|\d{1,4}(?:ms|[smhd])|production|development|staging|test|local|localhost|debug|info|warn|error)$/i;
/** The last words of names that hold ordinary settings. */
const SETTING_NAME = new Set(
  (
    'env environment host hostname server port region zone level mode name user username url uri endpoint registry ' +
    'domain origin path dir file bucket database db schema driver type kind version format output locale lang tz ' +
    'timezone timeout provider model context cluster namespace protocol email from repository xmlns encoding'
  ).split(' '),
);

/** Why a secret file cannot be shown at all, if that is so. */
export function reasonToWithhold(file: SecretFile, content: string): string | undefined {
  if (file.format === 'opaque') return `It is a secret file (${file.description}) that cannot be shown in part.`;
  if (/[\0\uFFFD]/.test(content)) return `It is a secret file (${file.description}) and is not UTF-8 text.`;
  return undefined;
}

/** The values of a secret file that are to be masked whole. In an ordinary setting, the rules alone decide. */
export function secretEntries(file: SecretFile, text: string, scan: Scanner): Entry[] {
  return entriesOf(file.format, text).filter(({ name, start, end }) => {
    const value = text.slice(start, end);
    if (INERT.test(value)) return false;
    // The rules mask such a key line by line, as they do in any other text.
    if (/^-----BEGIN [A-Z ]+-----\\n/.test(value) && scan(value).length > 0) return false;
    if (kindOfName(name) || value.includes('PRIVATE KEY')) return true;
    if (COMMON_SETTING.test(value)) return false;
    const isUrl = /^[\w+:]+:\/\/\S+$/.test(value);
    if (!isUrl && !SETTING_NAME.has(wordsOf(name).at(-1) ?? '')) return true;
    return holdsUnexplainedSecret(value, scan(value));
  });
}

/** Whether anything that could be a credential is left in a value once the rules' findings are taken out. */
function holdsUnexplainedSecret(value: string, findings: readonly Finding[]): boolean {
  const remainder = findings.reduceRight((text, { start, end }) => text.slice(0, start) + text.slice(end), value);
  const visible = remainder.replace(/\{\{\w+\}\}|\$\{\w+\}/g, '');
  if (/:\/\/[^/:@]*:[^/@]+@/.test(visible)) return true;
  return visible.split(/[^\w+-]/).some((part) => part.length >= 16 && isRandom(part));
}

export function findInSecretFile(file: SecretFile, text: string, scan: Scanner): Finding[] {
  return secretEntries(file, text, scan).map(({ start, end }) => ({ ruleId: 'secret-file', start, end }));
}
