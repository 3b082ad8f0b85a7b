import { codeAt } from './code-at.ts';
import type { Span } from './span.ts';

/** The value of each character in either base64 alphabet, and -1 for the rest of ASCII. */
const SEXTETS = new Int8Array(128).fill(-1);
for (const alphabetEnd of ['+/', '-_']) {
  const alphabet = `ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789${alphabetEnd}`;
  for (let value = 0; value < 64; value++) SEXTETS[alphabet.charCodeAt(value)] = value;
}

function sextetAt(text: string, index: number): number {
  const code = codeAt(text, index);
  return code < 128 ? (SEXTETS[code] ?? -1) : -1;
}

function tripletAt(text: string, index: number): number {
  let triplet = 0;
  for (let offset = 0; offset < 4; offset++) triplet = (triplet << 6) | Math.max(0, sextetAt(text, index + offset));
  return triplet;
}

const isPrintable = (byte: number) => (byte >= 32 && byte < 127) || byte === 10 || byte === 13 || byte === 9;

function isTextAt(text: string, from: number): boolean {
  for (let index = from; index < from + 12; index += 4) {
    if (sextetAt(text, index) >= 32) return false;
    const triplet = tripletAt(text, index);
    if (!isPrintable(triplet >> 16) || !isPrintable((triplet >> 8) & 255) || !isPrintable(triplet & 255)) return false;
  }
  return true;
}

/** The offset from which a run decodes to text, if it does. The run may start with a prefix or a path. */
export function encodedTextStart(text: string, { start, end }: Span): number | undefined {
  if (isTextAt(text, start)) return start;
  const step = Math.max(16, (end - start) >> 4);
  for (let probe = end - 16; probe >= start; probe -= step) {
    for (let index = probe; index < probe + 4; index++) {
      if (isTextAt(text, index)) return start + ((index - start) % 4);
    }
  }
  return undefined;
}

/** Decodes to one character for each byte. Unlike a strict decoder it accepts any fragment of an encoding. */
export function decodeBase64(encoded: string): string {
  const padded = `${encoded}AAA`;
  let decoded = '';
  for (let index = 0; index < encoded.length; index += 4) {
    const triplet = tripletAt(padded, index);
    decoded += String.fromCharCode(triplet >> 16, (triplet >> 8) & 255, triplet & 255);
  }
  return decoded.slice(0, Math.floor((encoded.length * 3) / 4));
}
