// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these are what it escapes

/*
 * PostgreSQL's text cannot hold NUL, so NUL is stored as U+0001 "0", and U+0001 itself as U+0001 "1". That keeps both
 * order and prefixes. JSON has escapes of its own for the two, and passes unchanged.
 */

export function toServer(value: unknown): unknown {
  if (typeof value === 'string') return value.replace(/[\0\x01]/g, (control) => `\x01${control.charCodeAt(0)}`);
  return Array.isArray(value) ? value.map(toServer) : value;
}

export function fromServer(text: string): string {
  return text.includes('\x01') ? text.replace(/\x01([01])/g, (_, code) => String.fromCharCode(Number(code))) : text;
}
