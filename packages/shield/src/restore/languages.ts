import { escapeRegExp } from '../detect/escape-regexp.ts';
import type { Language } from '../spelling/format.ts';
import { inJson, withDoubledQuotes } from '../spelling/write.ts';
import { type Layer, layer, unclear, without } from './place.ts';

interface Quote {
  readonly spell: Layer['spell'];
  /** The pattern of an escape, if a quote mark can be escaped. */
  readonly escape?: string;
  readonly spansLines?: boolean;
}

interface Syntax {
  readonly comment: string;
  /** By their marks, a longer mark before its beginning. */
  readonly quotes: Readonly<Record<string, Quote>>;
}

const BACKSLASH = String.raw`\\[\s\S]`;
const CONTROLS: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' };

/** A string in which a backslash goes before itself and before each of `special`. */
function escaped(special: string, spansLines = false): Quote {
  const pattern = new RegExp(`[\\\\\n\r\t${special}]`, 'g');
  const spell = (text: string) => text.replace(pattern, (character) => `\\${CONTROLS[character] ?? character}`);
  return { spell, escape: BACKSLASH, spansLines };
}

/** A string that cannot hold what `special` matches. */
const raw = (special: RegExp, spansLines = false): Quote => ({ spell: without('', special).spell, spansLines });

/** A string in single quotes that knows only `\'` and `\\`. */
const nearlyRaw: Quote = {
  ...escaped("'"),
  spell: (text) => (/[\n\r]/.test(text) ? undefined : text.replace(/['\\]/g, '\\$&')),
};

const SLASHES = String.raw`//.*|/\*[\s\S]*?\*/`;
const HASH = '#.*';

const SYNTAXES: Record<Language, Syntax> = {
  json: { comment: SLASHES, quotes: { '"': { spell: inJson, escape: BACKSLASH }, "'": escaped("'") } },
  toml: {
    comment: HASH,
    quotes: { '"""': escaped('"', true), "'''": raw(/'/, true), '"': escaped('"'), "'": raw(/['\n]/) },
  },
  javascript: { comment: SLASHES, quotes: { '"': escaped('"'), "'": escaped("'"), '`': escaped('`$', true) } },
  python: {
    comment: HASH,
    quotes: { '"""': escaped('"', true), "'''": escaped("'", true), '"': escaped('"'), "'": escaped("'") },
  },
  // A character in quotes is passed over as a comment is.
  c: {
    comment: String.raw`${SLASHES}|'(?:\\.|[^'\\])'`,
    quotes: { '"""': raw(/["\\]/, true), '"': escaped('"'), '`': raw(/`/, true) },
  },
  php: { comment: `${SLASHES}|${HASH}`, quotes: { '"""': raw(/["\\$]/, true), '"': escaped('"$'), "'": nearlyRaw } },
  ruby: { comment: HASH, quotes: { '"': escaped('"#'), "'": nearlyRaw } },
  hcl: {
    comment: `${SLASHES}|${HASH}`,
    quotes: { '"': { spell: (text) => (/[$%]\{/.test(text) ? undefined : inJson(text)), escape: BACKSLASH } },
  },
  // MySQL takes a backslash for an escape, and PostgreSQL does not.
  sql: {
    comment: String.raw`--.*|/\*[\s\S]*?\*/`,
    quotes: {
      "'": {
        spell: (text) => (text.includes('\\') ? undefined : withDoubledQuotes(text)),
        escape: "''",
        spansLines: true,
      },
      '"': raw(/["\\]/),
    },
  },
  powershell: {
    comment: HASH,
    quotes: {
      "'": { spell: (text) => text.replace(/['‘’]/g, '$&$&'), escape: "''" },
      '"': { spell: (text) => text.replace(/["“”$`]/g, '`$&'), escape: '`.' },
    },
  },
};

function tokensOf({ comment, quotes }: Syntax): RegExp {
  const strings = Object.entries(quotes).map(([mark, quote]) => {
    const end = escapeRegExp(mark);
    return `${end}(?:${quote.escape ? `${quote.escape}|` : ''}(?!${end})${quote.spansLines ? '[\\s\\S]' : '.'})*${end}`;
  });
  return new RegExp(`(${strings.join('|')})|${comment}`, 'g');
}

/** Raw strings, format strings, tagged templates and JSX's attributes have rules of their own. */
const PREFIX = /[\w@$#]$/;
const SPECIAL_WITH_PREFIX = /[\\"'`{}$\n]/;

/** The string in a program that holds a marker, as it is written, and how to spell text in it. */
export function stringAround(language: Language, text: string, marker: string): { content: string; layer: Layer } {
  const syntax = SYNTAXES[language];
  const at = text.indexOf(marker);
  for (const { 0: token, 1: string, index } of text.matchAll(tokensOf(syntax))) {
    if (index > at) break;
    if (index + token.length <= at || !string) continue;
    const [mark, quote] = Object.entries(syntax.quotes).find(([each]) => string.startsWith(each)) ?? [];
    if (!mark || !quote) break;
    const before = text.slice(Math.max(0, index - 2), index);
    const hasPrefix = PREFIX.test(before) || (language === 'javascript' && /\w=$/.test(before) && text.includes('/>'));
    const isFormat = language === 'python' && /^(?: %|\.format\()/.test(text.slice(index + token.length));
    const name = `a string in ${mark} quotes`;
    return {
      content: string.slice(mark.length, -mark.length),
      layer: isFormat
        ? without('a format string', /[%\\"'{}\n]/)
        : hasPrefix
          ? without(`${name} with a prefix`, SPECIAL_WITH_PREFIX)
          : layer(name, quote.spell),
    };
  }
  return { content: marker, layer: unclear('code outside a string') };
}
