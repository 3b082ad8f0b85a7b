/** The usual ways to escape a value. None adds the quotes around it. */

export const inJson = (value: string) => JSON.stringify(value).slice(1, -1);
export const inShellSingle = (value: string) => value.replaceAll("'", `'\\''`);
export const inShellDouble = (value: string) => value.replace(/[\\"$`]/g, '\\$&');
export const withDoubledQuotes = (value: string) => value.replaceAll("'", "''");
export const withDoubledDollars = (value: string) => value.replaceAll('$', '$$$$');

const ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
export const inXml = (value: string) => value.replace(/[&<>"']/g, (character) => `&${ENTITIES[character]};`);

/** Stricter than a URL needs, so that the result needs no further quoting wherever the URL stands. */
export function inUrl(value: string): string {
  const hex = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(value.replace(/\p{Surrogate}/gu, '\uFFFD')).replace(/[!'()*~]/g, hex);
}

/** As `printf %q` and `set` print it. */
const withBackslashes = (value: string) => value.replace(/[^\w@%+=:./#~\xa0-\uffff-]/g, '\\$&');

const ESCAPERS = [
  withBackslashes,
  inJson,
  inShellSingle,
  inShellDouble,
  withDoubledQuotes,
  withDoubledDollars,
  inXml,
  inUrl,
];

const respelt = (texts: readonly string[]) => [
  ...new Set([...texts, ...texts.flatMap((text) => ESCAPERS.map((spell) => spell(text)))]),
];

/** A value, and the ways in which it is usually written, in up to two layers of quoting. */
export function spellingsOf(value: string): string[] {
  return /[^\w.-]/.test(value) ? respelt(respelt([value])) : [value];
}
