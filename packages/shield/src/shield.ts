import { findInField, isTellingField } from './detect/fields.ts';
import { createScanner, type Scanner, type ScanSettings } from './detect/scanner.ts';
import type { Finding } from './detect/span.ts';
import { classifyPath } from './files/classify.ts';
import { contentOf } from './files/entries.ts';
import { type Found, findInSecretFile, reasonToWithhold } from './files/secret-values.ts';
import { mapStrings } from './json.ts';
import { KnownSecrets } from './known-secrets.ts';
import { memoize } from './memo.ts';
import { placeholderFor } from './placeholder.ts';
import { cutToLength, type Masked, render, type Secret, toSource } from './render.ts';
import { rules } from './rules/index.ts';
import { type Format, formatOf } from './spelling/format.ts';
import { readingsAt } from './spelling/read.ts';

/** Plain data, so that another process can be given the same settings and make the same placeholders. */
export interface ShieldSettings extends ScanSettings {
  /** The HMAC key. Without one, placeholders end in `_MASKED` and cannot be restored. */
  readonly key?: string;
  /** Placeholders, or values, to leave as they are. */
  readonly allow?: readonly string[];
  /** The most UTF-16 code units that a masked text may have. The rest is cut, with a note. Default: 16 million. */
  readonly maxLength?: number;
}

export interface MaskedJson<T> {
  readonly value: T;
  /** Positions are within the string that held each secret. */
  readonly secrets: readonly Secret[];
}

export type MaskedFile = ({ readonly withheld: false } & Masked) | { readonly withheld: true; readonly reason: string };

export interface Shield {
  /** Replaces each secret with its placeholder. Masking the result changes nothing. */
  mask(text: string): Masked;
  /** Masks every string, with its key as context, except media and signed reasoning. Unchanged parts are shared. */
  maskJson<T>(value: T): MaskedJson<T>;
  /** Masks all or part of a file. A secret file shows only its names and harmless values, or is withheld. */
  maskFile(path: string, content: string): MaskedFile;
}

const DEFAULT_MAX_LENGTH = 16_000_000;
/** How far past the limit a text is read, so that a secret lying across the cut is still recognised. */
const OVERREAD = 32_768;
/** A placeholder can expose a neighbour, by giving it a word boundary. This bounds the search for such chains. */
const MAX_ROUNDS = 8;
const SHORTEST_SECRET = 4;
const NO_SECRETS: readonly Secret[] = Object.freeze([]);

/** What a screen needs of a shield, beyond what is public. `format` is that of the file that a text comes from. */
export interface InnerShield extends Shield {
  readonly scan: Scanner;
  maskJson<T>(value: T, format?: Format): MaskedJson<T>;
  /** Masks what the caller has found in a text, with all that the rules find. */
  maskFound(text: string, found: readonly Found[], format: Format): Masked;
}

export function createShield(settings: ShieldSettings = {}): Shield {
  const { mask, maskJson, maskFile } = createInnerShield(settings, new KnownSecrets(settings));
  return { mask, maskJson: (value) => maskJson(value), maskFile };
}

/** `known` takes the place of the known values and settings in `settings`. The shield lasts until they grow. */
export function createInnerShield(settings: ShieldSettings, known: KnownSecrets): InnerShield {
  const { key, maxLength = DEFAULT_MAX_LENGTH } = settings;
  const scan = createScanner({ ...settings, knownSettings: known.settings() }, known.index());
  const allowed = new Set(settings.allow);
  let scanAlone: Scanner | undefined;
  const placeholderOf = memoize((value) => {
    scanAlone ??= createScanner({ rules: settings.rules ?? [] });
    return placeholderFor(kindOf(value, scanAlone), value, key);
  });

  function secretsOf(text: string, findings: readonly Finding[], format: Format): Secret[] {
    return findings
      .map((finding) => {
        const value = text.slice(finding.start, finding.end);
        const readings = readingsAt(text, finding, format, (reading) => known.has(reading));
        return { ...finding, value, placeholder: placeholderOf(value), ...(readings && { readings }) };
      })
      .filter(({ value, placeholder }) => !allowed.has(value) && !(key && allowed.has(placeholder)));
  }

  function mask(whole: string, format: Format, given?: (text: string) => readonly Finding[]): Masked {
    const text = whole.length > maxLength ? whole.slice(0, maxLength + OVERREAD) : whole;
    let findings = scan(text, given?.(text));
    if (findings.length === 0 && whole.length <= maxLength) return { text, secrets: NO_SECRETS };
    let secrets: Secret[] = [];
    let masked = text;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const found = secretsOf(text, toSource(findings, secrets), format);
      if (found.length === 0) break;
      secrets = secrets.concat(found).sort((a, b) => a.start - b.start);
      masked = render(text, secrets);
      findings = scan(masked, given?.(masked));
    }
    const isTooLong = whole.length > maxLength || masked.length > maxLength;
    return isTooLong ? cutToLength(whole, secrets, maxLength) : { text: masked, secrets };
  }

  function maskFound(text: string, found: readonly Found[], format: Format): Masked {
    const within = found.filter(({ end }) => end <= maxLength + OVERREAD);
    let rounds = 0;
    const masked = mask(text, format, () => (rounds++ === 0 ? within : []));
    const names = new Map(found.map(({ start, end, name }) => [`${start} ${end}`, name]));
    const secrets = masked.secrets.map((secret) => {
      const name = names.get(`${secret.start} ${secret.end}`);
      return name ? { ...secret, name } : secret;
    });
    return { text: masked.text, secrets };
  }

  return {
    scan,
    maskFound,
    mask: (text) => mask(text, 'text'),

    maskJson<T>(value: T, format: Format = 'text') {
      const secrets: Secret[] = [];
      const masked = mapStrings(value, (text, name) => {
        if (text.length < SHORTEST_SECRET) return text;
        const isTelling = name !== undefined && isTellingField(name);
        const result = mask(text, format, isTelling ? (current) => findInField(name, current) : undefined);
        if (result.secrets !== NO_SECRETS) for (const secret of result.secrets) secrets.push(secret);
        return result.text;
      });
      return { value: masked as T, secrets };
    },

    maskFile(path, content) {
      const file = classifyPath(path);
      const reason = file && reasonToWithhold(file, content);
      if (reason) return { withheld: true, reason };
      const found = file ? findInSecretFile(file, content, contentOf(content), scan) : [];
      return { withheld: false, ...maskFound(content, found, formatOf(path, content)) };
    },
  };
}

/** A placeholder's kind depends on the value alone, so that it is the same wherever the value is found. */
function kindOf(value: string, scanAlone: Scanner): string {
  const [finding] = scanAlone(value);
  if (finding?.start !== 0 || finding.end !== value.length) return 'secret';
  const type = rules.find(({ id }) => id === finding.ruleId)?.type ?? 'token';
  return type === 'token' ? finding.ruleId : 'secret';
}
