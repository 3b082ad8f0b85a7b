import { type AST, RegExpParser } from '@eslint-community/regexpp';
import { describe, expect, test } from 'vitest';
import { scan } from '../src/index.ts';
import { rules } from '../src/rules/index.ts';
import type { NamedRule, TokenRule } from '../src/rules/rule.ts';
import { createRandom, type Random, RENDERINGS } from './random.ts';

const PRINTABLE = Array.from({ length: 94 }, (_, index) => String.fromCharCode(33 + index));

/** A text that a pattern matches. `choose` picks each free character from those that the pattern allows. */
function generate(pattern: string, random: Random, choose = (allowed: string[]) => random.pick(allowed)): string {
  const write = (node: AST.Pattern | AST.Element): string => {
    if (node.type === 'Assertion') return '';
    if (node.type === 'Character') return String.fromCharCode(node.value);
    if (node.type === 'Quantifier') {
      const count = node.min + random.int(Math.min(node.max - node.min, 8) + 1);
      return Array.from({ length: count }, () => write(node.element)).join('');
    }
    if ('alternatives' in node) return random.pick<AST.Alternative>(node.alternatives).elements.map(write).join('');
    const allowed = new RegExp(node.raw);
    return choose(PRINTABLE.filter((character) => allowed.test(character)));
  };
  return write(new RegExpParser().parsePattern(pattern));
}

function exampleOf(rule: TokenRule | NamedRule, random: Random, choose?: (allowed: string[]) => string): string {
  const start = rule.type === 'token' ? generate(rule.lead ?? '', random, choose) + random.pick(rule.prefixes) : '';
  return start + generate(rule.body, random, choose);
}

const whole = (ruleId: string, text: string, value: string) => [
  { ruleId, start: text.indexOf(value), end: text.indexOf(value) + value.length },
];

test('there are at least 250 rules, each with an id of its own', () => {
  expect(rules.length).toBeGreaterThanOrEqual(250);
  expect(new Set(rules.map(({ id }) => id)).size).toBe(rules.length);
});

describe.each(rules.filter((rule) => rule.type === 'token'))('$id', (rule) => {
  const random = createRandom(rule.id);

  test('finds its format with no name beside it, however it is shown', () => {
    for (const render of Object.values(RENDERINGS)) {
      const value = exampleOf(rule, random);
      const text = render(`I tried ${value} again`);
      expect(scan(text), text).toEqual(whole(rule.id, text, value));
    }
  });

  test('passes over a filled-in format and a bare prefix', () => {
    const filled = exampleOf(rule, random, (allowed) => ['x', 'X', '0'].find((each) => allowed.includes(each)) ?? 'A');
    expect(scan(`I tried ${filled} again`), filled).toEqual([]);
    expect(scan(`It starts with ${rule.prefixes.join(' or ')}.`)).toEqual([]);
  });
});

describe.each(rules.filter((rule) => rule.type === 'named'))('$id', (rule) => {
  const random = createRandom(rule.id);
  const value = exampleOf(rule, random);

  test('finds its shape under the name of the vendor', () => {
    const text = `${random.pick(rule.vendors)}_secret = "${value}"`;
    expect(scan(text), text).toEqual(whole(rule.id, text, value));
  });

  test('does not claim the shape under another name', () => {
    expect(scan(`build_id = "${value}"`).map(({ ruleId }) => ruleId)).not.toContain(rule.id);
  });
});

describe.each(rules.filter((rule) => rule.type === 'context'))('$id', (rule) => {
  test('finds the value in its setting, however it is shown', () => {
    const random = createRandom(rule.id);
    for (const render of Object.values(RENDERINGS)) {
      const value = random.alnum(32);
      const text = render(rule.example.replace('<secret>', value));
      expect(scan(text), text).toEqual(whole(rule.id, text, value));
    }
  });

  test('passes over a reference', () => {
    expect(scan(rule.example.replace('<secret>', '$VALUE'))).toEqual([]);
    expect(scan(rule.example)).toEqual([]);
  });
});
