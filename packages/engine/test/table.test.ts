import { expect, it } from 'vitest';
import { table } from '../src/system/table.ts';

const head = ['ID', 'FOLDER', 'REQUEST'];
const rows = [
  ['a1', '日本語のフォルダの名前です', 'Ship it 🚀 when the tests have passed on every platform'],
  ['b2', 'cafe\u0301', 'Two\nlines, and \x1b[31mno colour'],
];
const lines = (options) => table(rows, { head, cut: ['FOLDER', 'REQUEST'], ...options }).split('\n');

it('aligns by the columns that a character takes, and cuts nothing that fits', () => {
  expect(lines({ columns: 200 })).toEqual([
    'ID  FOLDER                      REQUEST',
    'a1  日本語のフォルダの名前です  Ship it 🚀 when the tests have passed on every platform',
    'b2  cafe\u0301                        Two lines, and no colour',
  ]);
});

it('cuts only the columns that may be cut', () => {
  expect(lines({ columns: 40 })).toEqual([
    'ID  FOLDER        REQUEST',
    'a1  日本語のフ…   Ship it 🚀 when the t…',
    'b2  cafe\u0301          Two lines, and no col…',
  ]);
});

it('gives each cell a line where the others cannot fit', () => {
  expect(lines({ columns: 40, cut: [] }).slice(0, 6)).toEqual([
    'ID       a1',
    'FOLDER   日本語のフォルダの名前です',
    'REQUEST  Ship it 🚀 when the tests have',
    '         passed on every platform',
    '',
    'ID       b2',
  ]);
});

it.each([10, 40, 80])('loses nothing of a long path in %i columns', (columns) => {
  const path = '/a-long/path'.repeat(12);
  const text = table([['Its folder is called', path]], { columns });
  expect(text.replace(/\s/g, '')).toBe(`Itsfolderiscalled${path}`);
  expect(Math.max(...text.split('\n').map(({ length }) => length))).toBe(columns);
});
