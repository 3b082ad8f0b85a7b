import { describe, expect, it } from 'vitest';
import { languageOf } from '../src/working-set/languages.ts';
import { summarise } from '../src/working-set/summary.ts';
import { symbolsOf } from '../src/working-set/symbols.ts';

describe('symbols', () => {
  // A star marks what is exported.
  it.each([
    [
      'a.ts',
      'export class Cart { constructor() {} add() { function inner() {} } }\nexport const total = () => 0, LIMIT = 3;\nconst hidden = 1;\ninterface Line {}\nfunction tax() {}\nexport { hidden as shown };',
      'class Cart*, function total*, value LIMIT*, type Line, function tax, value shown*, function add',
    ],
    ['a.tsx', 'export default function App() { return <p>hi</p>; }', 'function App*'],
    ['a.js', 'function* ids() {}\nexport class A { run() {} }', 'function ids, class A*, function run'],
    [
      'a.py',
      '@cache\ndef load(): pass\nclass Cart:\n  def _sum(self): pass',
      'function load*, class Cart*, function _sum',
    ],
    [
      'a.go',
      'package a\ntype Cart struct{}\nfunc (c Cart) Add() {}\nfunc sum() {}',
      'type Cart*, function Add*, function sum',
    ],
    [
      'a.rs',
      'pub struct Cart;\nimpl Cart { pub fn add() {} }\ntrait Sum {}\nfn main() {}',
      'class Cart*, function add*, type Sum, function main',
    ],
    ['A.java', 'public class Cart { private void add() {} }\nenum Size {}', 'class Cart*, type Size, function add'],
    ['a.cs', 'namespace Shop { public class Cart { public void Add() {} } }', 'class Cart*, function Add*'],
    ['a.c', 'struct cart { int n; };\nstatic char *name(int id) { return 0; }', 'class cart, function name'],
    [
      'a.cpp',
      'namespace shop { class Cart { int size() { return 0; } }; }\nCart& Cart::add() { return *this; }',
      'class Cart, function Cart::add, function size',
    ],
    ['a.rb', 'module Shop\n  class Cart\n    def add; end\n  end\nend', 'class Shop, class Cart, function add'],
    [
      'a.php',
      '<?php\nclass Cart { public function add() {} }\nfunction total() {}',
      'class Cart, function total, function add*',
    ],
    ['a.sh', 'build() { true; }\nfunction deploy { true; }', 'function build, function deploy'],
    ['a.ps1', 'function Get-Cart { 1 }\n', 'function Get-Cart'],
    [
      'Cart.vue',
      '<template><p>function no() {}</p></template>\n<script setup lang="ts" generic="T extends Map<A, B>">\ninterface Props {}\nconst add = () => 1;\n</script>',
      'type Props, function add',
    ],
    [
      'Cart.svelte',
      '<script>\nexport let count;\nfunction add() {}\n</script>\n<p>hi</p>',
      'value count*, function add',
    ],
    [
      'Cart.kt',
      `/* a /* nested */ fun no() {} */
      @Serializable data class Cart private constructor(val id: Int)
        : Base() {
        val open = '{'
        private fun add() { fun inner() = "} \${map { "}" }}" }
        companion object { fun empty() = """ class No { """ }
      }
      class Bare
      fun <T : Any> List<T>?.second(): T = Cart::class.let { TODO() }
      enum class Size { S; fun hidden() {} }
      internal fun interface Pricer
      const val LIMIT = 3
      private val secret = object : Base() { fun no() {} }
      fun \`adds up\`() {}`.replaceAll('\n', '\r\n'),
      'class Cart*, class Bare*, function second*, type Size*, type Pricer, value LIMIT*, function adds up*, function add, function empty*',
    ],
    [
      'Cart.swift',
      `import class Foundation.Bundle
      @MainActor public final class Cart<Item>: Base {
        class func empty() -> Cart { func inner() {}; return "\\(name("}"))" }
        static func == (a: Cart, b: Cart) -> Bool { #"a " { \\("# }
        var total: Int { 0 }
      }
      protocol Priced: class { func price() }
      public extension Cart { func add() {}; private func sum() {} }
      actor Till {}
      public let limit = 3 // func no() {`,
      'class Cart*, type Priced, class Till, value limit*, function empty, function add*, function sum',
    ],
    ['broken.kt', 'fun whole() {}\n}}) val s = "never closed\nclass Next {{{', 'function whole*, class Next*'],
    ['broken.ts', 'export function whole() {}\nclass {{{ ???', 'function whole*'],
  ])('of %s', async (path, text, expected) => {
    const symbols = await symbolsOf(text, languageOf(path).grammar);
    expect(symbols.map(({ kind, name, exported }) => `${kind} ${name}${exported ? '*' : ''}`).join(', ')).toBe(
      expected,
    );
  });
});

it.each([
  ['src/Main.KT', 'Kotlin'],
  ['docker/Dockerfile', 'Dockerfile'],
  ['CMakeLists.txt', 'CMake'],
  ['notes.txt', undefined],
])('names the language of %s', (path, name) => {
  expect(languageOf(path)?.name).toBe(name);
});

it.each([
  ['/**\n * Limits requests\n * per user. And more.\n */\n', 'Limits requests per user.'],
  ["import 'a';\n/** A day. */\nconst DAY = 1;\n/** Adds up. */\nexport async function sum() {}", 'sum: Adds up.'],
  ['#!/usr/bin/env python\n# Copyright Acme\n# All rights reserved\n\n"""Loads orders."""\n', 'Loads orders.'],
  ['// Package cart adds things\r\n// up.\r\npackage cart\r\n', 'Package cart adds things up.'],
  ['# The shop\n\nIt sells.\n', 'The shop'],
  ['#include <a.h>\nint f() {\n  // not about the file\n}\n', '4 lines'],
  ['', '0 lines'],
])('summarises %j', (text, summary) => {
  expect(summarise(text)).toBe(summary);
});
