/** What cannot be read cannot be masked, and is refused. */
import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import type { Proxying, WireCall, WireFormat } from '@carryon/core';
import { Refusal } from './refusal.ts';

export function unpack(bytes: Buffer, encoding: string, { decoders }: Proxying): Buffer {
  if (encoding === 'identity') return bytes;
  const decode = new Map(Object.entries({ gzip: gunzipSync, ...decoders })).get(encoding);
  if (!decode) throw new Refusal(415, 'This request is compressed in a way that is not known, so it was not sent.');
  try {
    return Buffer.from(decode(bytes));
  } catch {
    throw new Refusal(400, `This request is not valid ${encoding}, so it could not be masked or sent.`);
  }
}

/** A request's JSON, and the texts in it. */
export function readBody(json: Buffer, format: WireFormat, calls: Map<string, WireCall>) {
  try {
    const body: unknown = isUtf8(json) && JSON.parse(json.toString());
    if (typeof body !== 'object' || body === null || Array.isArray(body)) throw new TypeError('It is no object.');
    return { body, texts: format.textsIn(body, calls) };
  } catch {
    // A parser's message quotes the text around the fault.
    throw new Refusal(400, "This request is not JSON of the provider's format, so it could not be masked or sent.");
  }
}
