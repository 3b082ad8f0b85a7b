/**
 * Kotlin's and Swift's grammars are 8 MB together. In both languages a declaration begins a statement with a keyword, so
 * it is enough to know the comments, strings and brackets.
 */
import { type FileSymbol, oneLine } from '@carryon/core';

type Dialect = 'kotlin' | 'swift';

/** An `extension` is no symbol, and only adds members. */
type Keyword = FileSymbol['kind'] | 'extension';

const KEYWORDS: Record<Dialect, Map<string, Keyword>> = {
  kotlin: keywords({
    function: 'fun',
    class: 'class,object',
    type: 'interface,fun interface,enum class,typealias',
    value: 'val,var',
    extension: 'companion object',
  }),
  swift: keywords({
    function: 'func,class func',
    class: 'class,struct,actor',
    type: 'enum,protocol,typealias',
    value: 'let,var,class var,class let',
    extension: 'extension',
  }),
};

function keywords(table: Record<Keyword, string>): Map<string, Keyword> {
  const kinds = ['function', 'class', 'type', 'value', 'extension'] as const;
  return new Map(kinds.flatMap((kind) => table[kind].split(',').map((words) => [words, kind] as const)));
}

const LITERALS: Record<Dialect, RegExp> = {
  kotlin: /'(?:\\.[^'\n]{0,4}|[^'\n])'|"""|"/,
  swift: /#{0,8}"""|#{0,8}"/,
};
const NAME = String.raw`\x60[^\x60\n]+\x60|[\p{L}_][\p{L}\p{N}_]*`;
const IS_NAME = new RegExp(`^(?:${NAME})$`, 'u');
const OPENING = new Set('([{');
const CLOSING = new Set(')]}');

/** How to find the end of what `opener` has begun. The first group is its end, and the second begins code inside it. */
function inside(opener: string, dialect: Dialect): RegExp {
  if (opener === '/*') return /(\*\/)|(\/\*)/g;
  if (dialect === 'kotlin') return opener === '"' ? /("|(?=\n))|(\$\{)|\\./g : /("{3,})|(\$\{)/g;
  const quotes = opener.replaceAll('#', '');
  const hashes = opener.replaceAll('"', '');
  return new RegExp(
    String.raw`(${quotes}${hashes}${quotes === '"' ? '|(?=\n)' : ''})|(\\${hashes}\()|\\${hashes}.`,
    'g',
  );
}

/** The words, marks and line ends that are in no comment or string. */
function* tokensIn(text: string, dialect: Dialect): Generator<string> {
  const code = new RegExp(String.raw`//.*|/\*|${LITERALS[dialect].source}|${NAME}|->|\S|\n`, 'gu');
  /** What is open: comments, strings, and the brackets of code inside those. */
  const open: RegExp[] = [];
  for (let index = 0; ; ) {
    const pattern = open.at(-1) ?? code;
    pattern.lastIndex = index;
    const [token, end, nested] = pattern.exec(text) ?? [];
    if (token === undefined) return;
    index = pattern.lastIndex;
    if (pattern !== code) {
      if (end !== undefined) open.pop();
      else if (nested) open.push(nested === '/*' ? pattern : code);
    } else if (/^(?:\/\*|#*"+)$/.test(token)) open.push(inside(token, dialect));
    else if (open.length === 0 && !token.startsWith('//')) yield token;
    else if (OPENING.has(token)) open.push(code);
    else if (CLOSING.has(token)) open.pop();
  }
}

interface Declaration {
  keyword: Keyword;
  modifiers: string[];
  name?: string;
}

/** `tokens` are a statement's, without what is in its brackets. */
function declarationIn(tokens: string[], dialect: Dialect): Declaration | undefined {
  for (const [index, token] of tokens.entries()) {
    const isAnnotation = token === '@' || (tokens[0] === '@' && /^[.:]$/.test(token));
    if (token === 'import' || !(IS_NAME.test(token) || token === '(' || isAnnotation)) return undefined;
    const pair = KEYWORDS[dialect].get(`${token} ${tokens[index + 1]}`);
    const keyword = pair ?? KEYWORDS[dialect].get(token);
    if (keyword)
      return { keyword, modifiers: tokens.slice(0, index), name: nameIn(tokens.slice(index + (pair ? 2 : 1))) };
  }
  return undefined;
}

/** It may follow type parameters and a receiver, as in `<T> List<T>?.second`. Operators have none. */
function nameIn(tokens: string[]): string | undefined {
  let depth = 0;
  let name: string | undefined;
  for (const token of tokens) {
    if (token === '<' || token === '>') depth += token === '<' ? 1 : -1;
    else if (depth > 0 || token === '?') continue;
    else if (token === '.') name = undefined;
    else if (name === undefined && IS_NAME.test(token)) name = token;
    else break;
  }
  return name?.replaceAll('`', '');
}

/** A file, or the body of a class or an extension. */
interface Scope {
  level: number;
  /** In Swift, the members of a public extension are public. */
  isPublic?: boolean;
  statement: string[];
  /** What the next `{` opens, if its declarations are listed. */
  body?: Scope;
}

/** What `text` defines: its top level first, then the members of its classes. */
export function declaredIn(text: string, dialect: Dialect): FileSymbol[] {
  const found: { level: number; symbol: FileSymbol }[] = [];
  const scopes: (Scope | undefined)[] = [{ level: 0, statement: [] }];

  function endStatement(scope: Scope): void {
    const tokens = scope.statement.splice(0);
    const { keyword, modifiers = [], name } = declarationIn(tokens, dialect) ?? {};
    if (keyword || tokens[0] === 'init') scope.body = undefined;
    if (!keyword) return;
    const has = (...words: string[]) => words.some((word) => modifiers.includes(word));
    const isHidden = has('private', 'fileprivate', 'internal', 'protected');
    const exported = has('public', 'open')
      ? dialect === 'swift' || !isHidden
      : !isHidden && (dialect === 'kotlin' || scope.isPublic);
    if (keyword === 'extension' || (keyword === 'class' && name))
      scope.body = { level: scope.level + 1, isPublic: keyword === 'extension' && exported, statement: [] };
    if (keyword === 'extension' || !name || (keyword === 'value' && (!exported || scope.level > 0))) return;
    found.push({
      level: scope.level,
      symbol: { name: oneLine(name, 80), kind: keyword, ...(exported && { exported }) },
    });
  }

  for (const token of tokensIn(`${text}\n`, dialect)) {
    const scope = scopes.at(-1);
    if (scope && /^[{};\n]$/.test(token)) endStatement(scope);
    else scope?.statement.push(token);
    if (OPENING.has(token)) scopes.push(token === '{' ? scope?.body : undefined);
    else if (CLOSING.has(token) && scopes.length > 1) scopes.pop();
    if (scope && token === '{') scope.body = undefined;
  }
  return found.sort((a, b) => a.level - b.level).map(({ symbol }) => symbol);
}
