import { escapeRegExp } from './escape-regexp.ts';
import type { Span } from './span.ts';

/** A value that is too short or plain to be known by itself, with what stands before it in its file, such as `PIN="`. */
export interface KnownSetting {
  readonly before: string;
  readonly value: string;
}

/** What any format puts between a name and its value, a shell's default included. */
const SEPARATOR = String.raw`[ \t"'\x60=:>\]|,→-]{0,12}(?:\$\{\w{1,80}:?[-=])?`;
const ENDING = /[ \t"'`=:>\]]+$/;

export const nameOf = ({ before }: KnownSetting) => before.replace(ENDING, '');

/** Finds such values where they follow their names, whichever tool has printed them, and however it quotes them. */
export class KnownSettings {
  readonly #values = new Map<string, Set<string>>();
  readonly #names: RegExp;

  constructor(settings: readonly KnownSetting[]) {
    for (const setting of settings) {
      const name = nameOf(setting);
      if (name && setting.value)
        this.#values.set(name, (this.#values.get(name) ?? new Set<string>()).add(setting.value));
    }
    const names = [...this.#values.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
    this.#names = new RegExp(`(${names.join('|') || '(?!)'})(${SEPARATOR})`, 'g');
  }

  find(text: string): Span[] | undefined {
    let spans: Span[] | undefined;
    this.#names.lastIndex = 0;
    for (let match = this.#names.exec(text); match; match = this.#names.exec(text)) {
      const [, name = '', separator = ''] = match;
      for (const value of this.#values.get(name) ?? []) {
        // A value may itself begin with what looks like a separator.
        const from = match.index + name.length;
        const offset = text.slice(from, from + separator.length + value.length).lastIndexOf(value);
        const end = from + offset + value.length;
        if (offset < 0 || /^\w\w$/.test(text.slice(end - 1, end + 1))) continue;
        spans ??= [];
        spans.push({ start: from + offset, end });
      }
    }
    return spans;
  }
}
