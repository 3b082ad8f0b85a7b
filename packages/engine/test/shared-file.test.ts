import { printable } from '@carryon/core';
import { marked } from 'marked';
import { expect, it } from 'vitest';
import { fc } from '../../../test-support/seed.ts';
import { isEdited, readDocument, writeDocument } from '../src/sharing/markdown.ts';

const front = { version: 1, session: 'abc', written: '2026-03-01T14:30:00.000Z', head: '1234567', files: [] };
const topics = [{ title: 'Next step', passages: ['Wire it in'], points: ['one', 'two'] }];
const FILE = writeDocument({ front, topics });

const pieces = [
  '#',
  '## ',
  '- ',
  '1. ',
  '---',
  '```',
  '`',
  '~~~',
  '<img src=x>',
  '[a](b)',
  '![a](b)',
  '[a]: b',
  '&lt;',
];
const text = fc
  .array(fc.constantFrom(...pieces, '*', '_', '\\', '>', '|', '=', '\n', ' ', 'word', 'é'), { minLength: 1 })
  .map((parts) => printable(parts.join('')).trim())
  .filter(Boolean);

it('gives back any text as it was, and renders none of it as markup', () => {
  fc.assert(
    fc.property(text, text, (passage, item) => {
      const written = [{ title: 'Goal', passages: [passage], points: [item.replace(/\s+/g, ' ')] }];
      const file = writeDocument({ front, topics: written });
      expect(readDocument(file, 'a.md').topics).toEqual(written);
      const tags = marked.parse(file.slice(file.indexOf('## Goal') + 7)).match(/(?<=<)\w+/g);
      expect(tags.join(' ')).toMatch(/^(?:p|pre code) ul li$/);
    }),
    { numRuns: 2000 },
  );
});

it('gives each file one line, whatever its name holds', () => {
  const files = ['src/a.ts', 'a, b}.ts', `${'long'.repeat(20)}\n \nname`].map((path) => ({ path, digest: 'abc' }));
  const file = writeDocument({ front: { ...front, files }, topics });
  expect(readDocument(file, 'a.md').front.files).toEqual(files);
  expect(file.match(/^ +- .*path: .*digest: .*$/gm)).toHaveLength(3);
});

it.each([
  ['CRLF', FILE.replaceAll('\n', '\r\n')],
  ['other bullets and headings', FILE.replaceAll('\n- ', '\n* ').replace('## Next step', 'Next step\n---------')],
  ['a field of its own, and an empty one', FILE.replace('version', 'reviewer: Ann\nbranch:\nversion')],
  ['a commit id that looks like a number', FILE.replace('"1234567"', '1234567')],
  ['trailing spaces', FILE.replaceAll('\n', ' \n')],
])('reads the same from a file with %s', (_, file) => {
  const document = readDocument(file, 'a.md');
  expect(document).toMatchObject({ front, topics });
  expect(isEdited(document)).toBe(false);
});

it('carries what a person adds', () => {
  const document = readDocument(`${FILE}\n### Careful\nMind \`a\\_b\` in __init__.py\n`, 'a.md');
  expect(document.topics[1]).toEqual({ title: 'Careful', passages: ['Mind `a\\_b` in __init__.py'], points: [] });
  expect(isEdited(document)).toBe(true);
});

it.each([
  ['# Just notes', 'a.md does not start with front matter'],
  [FILE.replace('session: abc', 'session: abc\nsession: def'), 'a.md, line 4: the front matter is not valid YAML'],
  [FILE.replace('session: abc', 'session: *nobody'), 'the front matter is not valid YAML'],
  [`${FILE}\n<<<<<<< HEAD\n`, /a\.md, line \d+: a merge conflict/],
  [FILE.replace('session: abc\n', ''), 'a.md has a bad field at session'],
  [FILE.replace('session: abc', 'session: a; rm x'), 'a.md has a bad field at session'],
  [FILE.replace('"1234567"', '--output=x'), 'a.md has a bad field at head: Expected a commit id'],
  [FILE.replace(front.written, 'yesterday'), 'a.md has a bad field at written: Expected a time'],
  [FILE.replace('version: 1', 'version: 2'), 'a.md has a bad field at version'],
])('names the fault in a malformed file (%#)', (file, message) => {
  expect(() => readDocument(file, 'a.md')).toThrow(message);
});
