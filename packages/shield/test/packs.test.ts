import { describe, expect, test } from 'vitest';
import { parseIgnoreFile, parseRulePack, RulePackError } from '../src/packs/index.ts';

const packOf = (pattern: string) => JSON.stringify({ rules: [{ id: 'mine', pattern }] }, null, '\t');

describe('parseRulePack', () => {
  const rule = { id: 'mine', pattern: 'acme-\\d{8}' };
  const yaml = `rules:\n  - id: mine\n    pattern: ${rule.pattern}\n`;

  test.each([yaml, packOf(rule.pattern)])('reads %j, also with CRLF and a byte order mark', (text) => {
    expect(parseRulePack(text, 'pack')).toEqual([rule]);
    expect(parseRulePack(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'pack')).toEqual([rule]);
  });

  test.each([
    ['', 'pack:1:1: the pack must be object'],
    ['{"rules": [\n{"id": "a" "pattern": "b"}]}', 'pack:2:'],
    ['rules:\n  - id: mine\n', "pack:2:5: rules.0 must have required property 'pattern'"],
    [`${yaml}    patern: x\n`, 'pack:4:13: rules.0.patern is not a known field'],
    [`${yaml}  - id: mine\n    pattern: x\n`, 'pack:4:9: rules.1.id repeats the id mine'],
    [packOf('(a'), 'pack:5:15: rules.0.pattern is not a regular expression'],
    [packOf('a*'), 'matches the empty text'],
    ['rules: *missing', 'pack:1:1: the pack has an alias'],
  ])('names the place in %j', (text, message) => {
    expect(() => parseRulePack(text, 'pack')).toThrow(RulePackError);
    expect(() => parseRulePack(text, 'pack')).toThrow(message);
  });

  test.each([
    '(a+)+$',
    '(a|a)*b',
    '(a|aa){1,40}b',
    '(?:a?){30}b',
    '\\w+@corp',
    '.*secret',
    'a{1,999}a{1,999}b',
    '(?=.*\\d)x',
    '(?<=a+)b',
    '(a)\\1',
    'key-[a-z-]+!',
    'key_[a-z]+[a-z]+!',
    'key_[a-z]+-?[a-z]+!',
  ])('refuses %s', (pattern) => {
    expect(() => parseRulePack(packOf(pattern), 'pack')).toThrow(/backtrack|no bound/);
  });

  test.each([
    'acme_[A-Za-z0-9]+',
    'acme_(live|test)_([a-z0-9]{32,})',
    '\\bacme_[A-Za-z0-9]{20,}\\b',
    'acme_[A-Za-z0-9]{20,}\\b',
    'token\\s*[:=]\\s*"([^"]{8,200})"',
    'ACME-[A-Z]+-[0-9]+',
    '(?:[0-9a-f]{4}-){7}[0-9a-f]{4}',
    '(?<![a-z])corp\\.\\w{10,60}\\.\\w{10,60}(?!\\w)',
  ])('accepts %s', (pattern) => {
    expect(parseRulePack(packOf(pattern), 'pack')).toEqual([{ id: 'mine', pattern }]);
  });
});

test('an ignore file follows gitignore, and never reaches outside its folder', () => {
  const ignores = parseIgnoreFile('\ufefffixtures/\r\n# comment\r\n*.snap\r\n!real.snap\r\n');
  const paths = [
    'fixtures/a.env',
    '.\\test\\a.snap',
    'real.snap',
    'src/a.ts',
    '../a.snap',
    '/a.snap',
    'C:\\a.snap',
    '',
  ];
  expect(paths.filter(ignores)).toEqual(['fixtures/a.env', '.\\test\\a.snap']);
});
