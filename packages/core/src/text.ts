const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const LONE_SURROGATES = /\p{Surrogate}/gu;

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

/** Text that cannot drive a terminal or break an encoder: no escapes, no controls but tab and newline. */
export function printable(text: string): string {
  return text.replace(ESCAPES, '').replace(/\r\n?/g, '\n').replace(CONTROLS, '').replace(LONE_SURROGATES, '\ufffd');
}

/** The start of `text` as one printable line of at most `bytes` UTF-8 bytes. */
export function oneLine(text: string, bytes: number): string {
  const line = printable(text.slice(0, bytes * 8))
    .replace(/\s+/g, ' ')
    .trim();
  return byteLength(line) <= bytes ? line : `${head(line, bytes - 3)}…`;
}

/**
 * `text` within `bytes` UTF-8 bytes, with `gap` in place of its middle. Both ends stay because a request follows a
 * paste as often as it leads one, and a failure shows at either end of an output.
 */
export function clip(text: string, bytes: number, gap = ' […] '): string {
  if (text.length <= bytes && byteLength(text) <= bytes) return text;
  const room = Math.max(0, bytes - byteLength(gap));
  const end = Math.floor(room / 3);
  return head(text, room - end) + gap + tail(text, end);
}

function head(text: string, bytes: number): string {
  return text.slice(0, encoder.encodeInto(text, new Uint8Array(Math.max(0, bytes))).read);
}

function tail(text: string, bytes: number): string {
  // One unit too many, so that a surrogate pair split by the slice falls outside the bytes kept.
  const encoded = encoder.encode(text.slice(-bytes - 1));
  let start = Math.max(0, encoded.length - bytes);
  while (((encoded[start] ?? 0) & 0xc0) === 0x80) start++;
  return decoder.decode(encoded.subarray(start));
}

/** Enough of a session's id to look it up by. A version 7 UUID and opencode's ids begin with the time, so more is needed. */
export function shortId(id: string): string {
  if (id.startsWith('ses_')) return id.slice(0, 14);
  return id.slice(0, /^[\da-f]{8}-[\da-f]{4}-7/.test(id) ? 13 : 8);
}
