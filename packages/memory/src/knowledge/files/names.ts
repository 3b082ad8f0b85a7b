import { kebabCase } from './fields.ts';

/** What stands for a secret in a name, before the end of its placeholder. */
export const HIDDEN = 'hidden~';

/** A shorter run of letters may be in a name by chance. */
const SHORTEST = 8;
/** A name of this length may have been cut from a longer title, in the middle of a secret. */
const SHORTEST_CUT = 39;
/** So many of a secret's first letters give it away there. */
const START = 4;
const LONGEST_WORD = 15;
/** A product's name may have one capital after a small letter. */
const MIXED_CASE = /\p{Ll}\p{Lu}.*\p{Ll}\p{Lu}/u;

const PLACEHOLDER = /\{\{\w*_([\dA-Za-z]+)\}\}/g;
const NAME = /[\p{L}\p{M}\p{N}-]+/gu;
const LINKED_NAME =
  /(?<![\p{L}\p{M}\p{N}-])[\p{L}\p{M}\p{N}-]+(?=\.md\b|\/README\.md)|(?<=\b(?:notes|docs|adr)\/)[\p{L}\p{M}\p{N}-]+/gu;

/**
 * Hides secrets in the names of files. A name is made from a title, in lower case and without punctuation, so a mask
 * does not know the secret in it.
 */
export class Names {
  /** Each secret as a name would spell it, by its first letters. */
  #spellings: Map<string, { slug: string; value: string }[]> | undefined;
  #indexed: readonly string[] | undefined;

  constructor(
    private readonly mask: (text: string) => string,
    private readonly secrets: () => readonly string[],
  ) {}

  /** A file's path in its shelf, or a link to it, as it may be shown. Its `text` may be what gives a secret away. */
  shown(file: string, text = ''): string {
    const title = /^(?:title:|# ).*/m.exec(text)?.[0];
    if (title) this.#noting(this.mask(title));
    const masked = this.#noting(this.mask(file));
    // What is private or forgotten has nothing to tell two names apart by.
    const name = masked.includes('{{') ? masked.replace(PLACEHOLDER, `${HIDDEN}$1`) : file;
    return name.replace(NAME, (part) => this.#hidden(part));
  }

  /** A text that has been masked, with the names in its links as they may be shown. */
  inLinks(masked: string): string {
    this.#noting(masked);
    return this.#index().size > 0 ? masked.replace(LINKED_NAME, (name) => this.#hidden(name)) : masked;
  }

  #hidden(name: string): string {
    const index = this.#index();
    for (let at = 0; index.size > 0 && at <= name.length - START; at++) {
      for (const { slug, value } of index.get(name.slice(at, at + START).toLowerCase()) ?? []) {
        const rest = name.slice(at).toLowerCase();
        const isCut = name.length >= SHORTEST_CUT && name[at - 1] === '-' && slug.startsWith(rest);
        if (!isCut && !rest.startsWith(slug)) continue;
        const [placeholder] = this.mask(value).matchAll(PLACEHOLDER);
        if (placeholder)
          return name.slice(0, at) + HIDDEN + placeholder[1] + this.#hidden(name.slice(at + slug.length));
      }
    }
    return name;
  }

  /** A placeholder may stand for a secret that was not known before. */
  #noting(masked: string): string {
    if (masked.includes('{{') && this.secrets() !== this.#indexed) this.#spellings = undefined;
    return masked;
  }

  #index() {
    if (this.#spellings) return this.#spellings;
    this.#spellings = new Map();
    this.#indexed = this.secrets();
    for (const value of this.#indexed) {
      const slug = kebabCase(value);
      // A plain word in a name gives nothing away.
      const isWord = !/[\d-]/.test(slug) && slug.length <= LONGEST_WORD && !MIXED_CASE.test(value);
      if (slug.length < SHORTEST || isWord) continue;
      const start = slug.slice(0, START);
      this.#spellings.set(start, [...(this.#spellings.get(start) ?? []), { slug, value }]);
    }
    return this.#spellings;
  }
}
