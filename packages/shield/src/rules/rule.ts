interface Described {
  readonly id: string;
  /** The vendor's format, or the convention, that the rule follows. */
  readonly format: string;
}

/** A value that identifies itself wherever it stands: `lead`, then one of `prefixes`, then `body`. */
export interface TokenRule extends Described {
  readonly type: 'token';
  readonly prefixes: readonly string[];
  readonly body: string;
  /** For formats whose fixed part is in the middle. Its length must be bounded. */
  readonly lead?: string;
}

/** A value of a vendor's shape, assigned to a name that mentions the vendor. */
export interface NamedRule extends Described {
  readonly type: 'named';
  /** Lower case, without separators. */
  readonly vendors: readonly string[];
  readonly body: string;
}

/** A value given away by the text around it. */
export interface ContextRule extends Described {
  readonly type: 'context';
  readonly keywords: readonly string[];
  /** Tried where a keyword starts. The first group that takes part in the match is the secret. */
  readonly pattern: string;
  /** Whether a machine made the value, or a person may have chosen it. */
  readonly origin: 'generated' | 'chosen';
  /** A typical setting, with `<secret>` in the value's place. */
  readonly example: string;
}

/** A secret that takes code to find. */
export interface StructureRule extends Described {
  readonly type: 'structure';
}

export type Rule = TokenRule | NamedRule | ContextRule | StructureRule;

/** A user's own rule. Patterns from outside must come through `parseRulePack`, which refuses slow ones. */
export interface CustomRule {
  readonly id: string;
  readonly description?: string;
  /** A regular expression. Its first group is the secret; without a group the whole match is. */
  readonly pattern: string;
  readonly ignoreCase?: boolean;
  /** The rule is skipped for a text that holds none of these, in any case. */
  readonly keywords?: readonly string[];
}

/** `prefixes` are separated by spaces, and each has at least three characters. */
export function token(id: string, format: string, prefixes: string, body: string, lead?: string): TokenRule {
  return { type: 'token', id, format, prefixes: prefixes.split(' '), body, ...(lead && { lead }) };
}

/** `vendors` are separated by spaces. */
export function named(id: string, format: string, vendors: string, body: string): NamedRule {
  return { type: 'named', id, format, vendors: vendors.split(' '), body };
}

type Length = number | `${number},` | `${number},${number}`;
const run = (alphabet: string) => (length: Length) => `[${alphabet}]{${length}}`;

export const digits = run('0-9');
export const hex = run('0-9a-f');
export const lower = run('a-z0-9');
export const upper = run('A-Z0-9');
export const alnum = run('A-Za-z0-9');
export const urlSafe = run('\\w-');
export const base58 = run('1-9A-HJ-NP-Za-km-z');
export const base64 = (length: Length) => `${run('A-Za-z0-9+/')(length)}={0,2}`;
export const uuid = `${hex(8)}(?:-${hex(4)}){3}-${hex(12)}`;
