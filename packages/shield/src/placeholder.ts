import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { Span } from './detect/span.ts';

const PLACEHOLDER = /\{\{[A-Z][A-Z0-9_]{0,63}_(?:[0-9a-f]{8}|MASKED)\}\}/g;

/** UTF-16 code units, so that no two strings share an encoding, not even those with lone surrogates. */
function codeUnits(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length * 2);
  for (let index = 0; index < text.length; index++) {
    bytes[index * 2] = text.charCodeAt(index);
    bytes[index * 2 + 1] = text.charCodeAt(index) >> 8;
  }
  return bytes;
}

export function placeholderFor(kind: string, value: string, key: string | undefined): string {
  const label = kind.toUpperCase().replace(/[^A-Z0-9]/g, '_');
  const tag = key ? bytesToHex(hmac(sha256, codeUnits(key), codeUnits(value)).subarray(0, 4)) : 'MASKED';
  return `{{${/^[A-Z].{0,63}$/.test(label) ? label : 'SECRET'}_${tag}}}`;
}

export function placeholderSpans(text: string): Span[] {
  return Array.from(text.matchAll(PLACEHOLDER), ({ 0: match, index }) => ({ start: index, end: index + match.length }));
}

/** The distinct placeholders in a text, in order, those ending in `_MASKED` included. */
export function findPlaceholders(text: string): string[] {
  return [...new Set(text.match(PLACEHOLDER))];
}

export interface Restored {
  readonly text: string;
  readonly resolved: readonly string[];
  /** Placeholders that are still in `text`, which must therefore not be written over real values. */
  readonly unresolved: readonly string[];
}

/** Puts values back. `lookup` is asked once for each placeholder, and never for one that ends in `_MASKED`. */
export function restore(text: string, lookup: (placeholder: string) => string | undefined): Restored {
  const values = new Map<string, string>();
  const unresolved: string[] = [];
  for (const placeholder of findPlaceholders(text)) {
    const value = placeholder.endsWith('_MASKED}}') ? undefined : lookup(placeholder);
    if (value === undefined) unresolved.push(placeholder);
    else values.set(placeholder, value);
  }
  const restored = text.replace(PLACEHOLDER, (placeholder) => values.get(placeholder) ?? placeholder);
  return { text: restored, resolved: [...values.keys()], unresolved };
}
