import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { type FileSymbol, oneLine } from '@carryon/core';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { declaredIn } from './declarations.ts';
import type { Grammar } from './languages.ts';

type Node = TreeSitter.Node;

const MOST_SYMBOLS = 40;
/** Error recovery can take very long on text that is not what its name says. */
const PARSE_MS = 250;

/** The nodes that define something. Grammars mostly agree on their names, so one table serves all. */
const DEFINITIONS: Record<FileSymbol['kind'], string> = {
  function: `function_declaration function_definition function_item function_signature function_signature_item
    function_statement generator_function_declaration method method_declaration method_definition singleton_method`,
  class: `abstract_class_declaration class class_declaration class_definition class_specifier class_statement module
    record_declaration struct_declaration struct_item struct_specifier`,
  type: `enum_declaration enum_item enum_specifier interface_declaration trait_declaration trait_item type_alias
    type_alias_declaration type_definition type_item type_spec`,
  value: 'const_item const_spec export_specifier static_item variable_declarator',
};

/** The nodes that definitions are looked for in, besides classes. A function's body is not one. */
const CONTAINERS = new Set(
  `ambient_declaration block body_statement class_body const_declaration declaration_list decorated_definition
   export_clause export_statement field_declaration_list file_scoped_namespace_declaration impl_item
   lexical_declaration linkage_specification namespace_declaration namespace_definition preproc_if preproc_ifdef
   statement_list template_declaration type_declaration variable_declaration`.split(/\s+/),
);

const KINDS = new Map(
  (['function', 'class', 'type', 'value'] as const).flatMap((kind) =>
    DEFINITIONS[kind].split(/\s+/).map((type) => [type, kind] as const),
  ),
);

const require = createRequire(import.meta.url);
const parsers = new Map<Grammar, Promise<TreeSitter.Parser>>();
let runtime: Promise<typeof TreeSitter> | undefined;

async function loadRuntime(): Promise<typeof TreeSitter> {
  // V8 would spend a second or more optimising a grammar that we run for a moment, and no process can exit meanwhile.
  setFlagsFromString('--liftoff-only');
  const treeSitter: typeof TreeSitter = require('@vscode/tree-sitter-wasm');
  await treeSitter.Parser.init();
  return treeSitter;
}

async function loadParser(grammar: Grammar): Promise<TreeSitter.Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  const language = await Language.load(require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`));
  return new Parser().setLanguage(language);
}

/** What `text` defines: its top level first, then the members of that. A grammar is loaded when first needed. */
export async function symbolsOf(text: string, grammar: Grammar): Promise<FileSymbol[]> {
  if (grammar === 'component') return symbolsOf(scriptsIn(text), 'typescript');
  if (grammar === 'kotlin' || grammar === 'swift') {
    const declared = declaredIn(text, grammar);
    const names = [...new Set(declared.map(({ name }) => name))].slice(0, MOST_SYMBOLS);
    return names.flatMap((wanted) => declared.find(({ name }) => name === wanted) ?? []);
  }
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  const deadline = performance.now() + PARSE_MS;
  parser.reset();
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) return [];
  try {
    const symbols = new Map<string, FileSymbol>();
    const scopes = [tree.rootNode];
    for (const scope of scopes) {
      for (const node of definitionsIn(scope)) {
        const symbol = symbolAt(node, grammar);
        if (symbol?.kind === 'class') scopes.push(node);
        if (symbol) symbols.set(symbol.name, { ...symbol, ...symbols.get(symbol.name) });
        if (symbols.size === MOST_SYMBOLS) return [...symbols.values()];
      }
    }
    return [...symbols.values()];
  } finally {
    tree.delete();
  }
}

function scriptsIn(markup: string): string {
  // An attribute such as Vue's `generic` may hold a `>`.
  const scripts = markup.matchAll(/^<script\b(?:"[^"]*"|'[^']*'|[^"'>])*>(.*?)<\/script>/gms);
  return Array.from(scripts, ([, script]) => script).join('\n');
}

function* definitionsIn(scope: Node): Generator<Node> {
  for (const node of scope.namedChildren) {
    if (node && KINDS.has(node.type)) yield node;
    else if (node && CONTAINERS.has(node.type)) yield* definitionsIn(node);
  }
}

function symbolAt(node: Node, grammar: Grammar): FileSymbol | undefined {
  const name = nameOf(node);
  const isFunction = /^(?:arrow_function|function_expression)$/.test(node.childForFieldName('value')?.type ?? '');
  const kind = isFunction ? 'function' : KINDS.get(node.type);
  if (!name || !kind || name === 'constructor') return undefined;
  const exported = isExported(node, name, grammar);
  if (kind === 'value' && !exported) return undefined;
  return { name: oneLine(name, 80), kind, ...(exported && { exported }) };
}

function nameOf(node: Node): string | undefined {
  const named = node.childForFieldName('alias') ?? node.childForFieldName('name');
  if (named) return named.type.endsWith('_pattern') ? undefined : named.text;
  // In C and C++ the name lies under the pointers and parameters that are declared with it.
  const declarator = node.childForFieldName('declarator');
  if (declarator) return /identifier|_name$/.test(declarator.type) ? declarator.text : nameOf(declarator);
  return node.namedChildren
    .find((child) => /^(?:function_name|simple_name|function_declarator)$/.test(child?.type ?? ''))
    ?.text.split('(')[0];
}

function isExported(node: Node, name: string, grammar: Grammar): boolean {
  if (grammar === 'go') return /^\p{Lu}/u.test(name);
  if (grammar === 'python') return !name.startsWith('_');
  if ([node.parent, node.parent?.parent].some((above) => above?.type === 'export_statement')) return true;
  return node.namedChildren.some((child) => child?.type.includes('modifier') && /\bpub(?:lic)?\b/.test(child.text));
}
