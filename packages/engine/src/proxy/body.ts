import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import type { Proxying, WireText } from '@carryon/core';
import { Refusal } from './refusal.ts';

/** A request's JSON, and the texts in it. What cannot be read cannot be masked, and is refused. */
export function readBody(bytes: Buffer, encoding: string, { format, decoders }: Proxying) {
  const known = { identity: (same: Uint8Array) => same, gzip: gunzipSync, ...decoders };
  const decode = new Map(Object.entries(known)).get(encoding.toLowerCase());
  if (!decode) throw new Refusal(415, 'This request is compressed in a way that cannot be read, so it was not sent.');
  try {
    const decoded = decode(bytes);
    if (!isUtf8(decoded)) throw new TypeError('It is not text.');
    const body: unknown = JSON.parse(Buffer.from(decoded.buffer, decoded.byteOffset, decoded.length).toString());
    if (typeof body !== 'object' || body === null || Array.isArray(body)) throw new TypeError('It is no object.');
    const texts: WireText[] = format.textsIn(body);
    return { body, texts };
  } catch {
    // A parser's message quotes the text around the fault.
    throw new Refusal(400, "This request is not JSON of the provider's format, so it could not be masked or sent.");
  }
}
