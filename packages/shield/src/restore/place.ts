/** One level of quoting that a value passes through, such as a URL, or the JSON string that holds the URL. */
export interface Layer {
  /** What it is, as in "it stands in …". Layers with the same name spell alike. */
  readonly name: string;
  /** The text as it must be written here, or undefined if there is no certain way. */
  spell(text: string): string | undefined;
  /** For a text that is all of a quoted string: the string with other quotes, if those can hold it. */
  requote?(text: string): string | undefined;
}

/**
 * Where a marker stands in a text: its layers, the innermost first. A marker is a plain word that takes a
 * placeholder's place while the text is parsed.
 */
export type Place = readonly Layer[];

export const layer = (name: string, spell: Layer['spell']): Layer => ({ name, spell });

/** A layer that has no escapes, and so cannot hold what `special` matches. */
export const without = (name: string, special: RegExp) =>
  layer(name, (text) => (special.test(text) ? undefined : text));

/** What needs no quoting in the shell, nor in any language's string. */
export const PLAIN = /^[\w@%+=:,./-]+$/;

/** Text whose quoting cannot be told. */
export const unclear = (name: string) => layer(name, (text) => (PLAIN.test(text) ? text : undefined));

/** Text in which even `@` or `/` may mean something. */
export const delicate = (name: string) => without(name, /[^\w.-]/);

/** The two sides of a marker. */
export function around(text: string, marker: string): { before: string; after: string } {
  const at = text.indexOf(marker);
  return { before: text.slice(0, at), after: text.slice(at + marker.length) };
}

/** The line that holds a marker. */
export function lineAround(text: string, marker: string): string {
  const at = text.indexOf(marker);
  const end = text.indexOf('\n', at);
  return text.slice(text.lastIndexOf('\n', at) + 1, end < 0 ? undefined : end).replace(/\r$/, '');
}

/** A text that takes a marker's place, and the quotes on both sides of it if `isRequoted`; or what stands in the way. */
export type Spelling = { text: string; isRequoted: boolean } | { obstacle: string };

export function spellAt(place: Place, value: string): Spelling {
  let text = value;
  for (const each of place) {
    const spelt = each.spell(text);
    const requoted = spelt === undefined && each === place.at(-1) ? each.requote?.(text) : undefined;
    if (requoted !== undefined) return { text: requoted, isRequoted: true };
    if (spelt === undefined) return { obstacle: each.name };
    text = spelt;
  }
  return { text, isRequoted: false };
}
