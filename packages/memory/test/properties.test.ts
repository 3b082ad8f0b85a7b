import { CarryonError } from '@carryon/core';
import { describe, expect, it } from 'vitest';
import { fc } from '../../../test-support/seed.ts';
import { editPage, parsePage, writePage } from '../src/knowledge/files/page.ts';
import { addSession, idsFor, openArchive, prompt } from './support.ts';

const pieces = (...special) =>
  fc.array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom(...special))).map((all) => all.join(''));

describe('front matter', () => {
  const text = pieces(
    '---',
    '...',
    '\n',
    '\n---\n',
    ': ',
    ' #',
    '"',
    "'",
    '{{A}}',
    '[',
    '&a',
    '*a',
    '!',
    '|',
    'null',
    '1e3',
    ' ',
    '\t',
    '\\',
    '\u2028',
  );
  const fields = fc.record({
    title: text,
    tags: fc.array(text.filter(Boolean), { minLength: 1 }),
    see: fc.array(text.filter(Boolean), { minLength: 1 }),
  });
  const body = text.map((words) => `Start ${words} end\n`);

  it('gives back any fields and body as they were written, also after Windows has saved the file', () => {
    fc.assert(
      fc.property(fc.record({ fields, body }), (page) => {
        const written = writePage(page);
        for (const saved of [written, `\ufeff${written.replaceAll('\n', '\r\n')}`])
          expect(parsePage(saved, 'a.md')).toEqual(page);
      }),
    );
  });

  it('changes only the fields that an edit names', () => {
    fc.assert(
      fc.property(fc.record({ fields, body }), fields, (page, { title, tags }) => {
        const edited = editPage(writePage(page), 'a.md', { fields: { title, tags } });
        expect(parsePage(edited, 'a.md')).toEqual({ ...page, fields: { ...page.fields, title, tags } });
      }),
    );
  });

  it.each([' \n', '\t\n \na'])('keeps a line of only spaces, in %j', (title) => {
    const edited = ['other: a', 'title: >\n  old'].map((field) =>
      editPage(`---\n${field}\n---\n`, 'a.md', { fields: { title } }),
    );
    for (const page of [writePage({ fields: { title }, body: '' }), ...edited])
      expect(parsePage(page, 'a.md').fields.title).toBe(title);
  });

  it('is read, or refused with its file and line, whatever it holds', () => {
    fc.assert(
      fc.property(text, (matter) => {
        try {
          expect(parsePage(`---\n${matter}\n---\nBody`, 'a.md').body).toContain('Body');
        } catch (error) {
          if (!CarryonError.is(error)) throw error;
          expect(error.message).toMatch(/^a\.md, line \d+: /);
        }
      }),
    );
  });

  it('is refused if a later release wrote it', () => {
    expect(parsePage('---\ncarryon-format: 1\n---\n', 'a.md').fields).toEqual({ 'carryon-format': '1' });
    expect(() => parsePage('---\ncarryon-format: 2\n---\n', 'a.md')).toThrow('newer carryon');
  });
});

it('finds just the texts that hold a quoted phrase, or with no quotes any of the words', async () => {
  const words = (maxLength) =>
    fc.array(fc.constantFrom('otter', 'walrus', 'quagga', 'émeu', 'ibis'), { minLength: 1, maxLength });
  const archive = await openArchive();
  let count = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(words(5), { minLength: 1 }),
      words(3),
      fc.constantFrom(' ', ', ', ' * ', ') ('),
      async (texts, asked, gap) => {
        const sessionId = `s${count++}`;
        // The number keeps equal texts apart.
        const events = texts.map((text, index) => prompt(`${sessionId}-${index}`, `${text.join(' ')} ${index}`));
        await addSession(archive, sessionId, events);
        const found = async (query) => (await idsFor(archive, query, { sessionId, limit: 100 })).sort();
        const holding = (holds) => events.flatMap(({ id, text }) => (holds(text) ? id : [])).sort();
        expect(await found(`"${asked.join(gap)}"`)).toEqual(holding((text) => text.includes(asked.join(' '))));
        expect(await found(asked.join(gap))).toEqual(holding((text) => asked.some((word) => text.includes(word))));
      },
    ),
  );
});
