import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from 'vitest';
import { randomText } from '../../../test-support/secrets.ts';
import { learnFromFile } from '../src/learn.ts';
import { memoryKeeper, Screen } from '../src/screen/index.ts';

const newScreen = () => new Screen({ key: 'k' }, memoryKeeper());
const reading = (path) => ({ tool: 'read', input: { filePath: path }, action: { type: 'read', paths: [path] } });
const numbered = (text, number = (index) => `${index}: `) =>
  text
    .split('\n')
    .map((line, index) => number(index + 1) + line)
    .join('\n');
const framed = (path, text) =>
  `<path>${path}</path>\n<type>file</type>\n<content>\n${numbered(text)}\n\n(End of file - total 3 lines)\n</content>\n\n<system-reminder>\nUse tabs=always\n</system-reminder>`;
const older = (_, text) => `<file>\n${numbered(text, (index) => `0000${index}| `)}\n\n(File has more lines.)\n</file>`;

it.each([framed, older])('masks the values of a secret file between tags, and nothing else', (view) => {
  const pin = randomText(7);
  const shown = view('/shop/.env', `PORT=80\n\nPIN=${pin}`);
  expect(
    newScreen()
      .maskResult(reading('/shop/.env'), shown)
      .replace(/\{\{\w+\}\}/, pin),
  ).toBe(shown);
  expect(newScreen().maskResult(reading('/shop/.env'), shown)).not.toContain(pin);
});

it('masks a private key there', () => {
  const key = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  const masked = newScreen().maskResult(reading('/shop/notes.txt'), framed('/shop/notes.txt', key.trim()));
  expect(
    key
      .split('\n')
      .slice(1, -2)
      .filter((line) => masked.includes(line)),
  ).toEqual([]);
});

it('masks the hits of a search under the heading of a secret file, and no others', () => {
  const pin = randomText(7);
  const hits = `Found 2 matches\n/my shop/.env:\n  Line 4: PIN=${pin}\n\n/my shop/a.ts:\n  Line 9: PIN=other`;
  const masked = newScreen().maskResult({ tool: 'grep', input: { pattern: 'PIN' } }, hits);
  expect([masked.includes(pin), masked.replace(/\{\{\w+\}\}/, pin)]).toEqual([false, hits]);
});

it('restores a value in `patchText` as in any patch', () => {
  const screen = newScreen();
  const pin = `${randomText(7)}"x`;
  const [held] = screen.maskResult(reading('/shop/.env'), `PIN=${pin}`).match(/\{\{\w+\}\}/);
  const patch = (value) => ({ patchText: `*** Add File: a.json\n+{"pin": ${value}}\n*** Add File: b.txt\n+${held}` });
  const action = { type: 'edit', paths: ['/shop/a.json', '/shop/b.txt'] };
  const [{ value }] = screen.call({ tool: 'apply_patch', input: patch(`"${held}"`), action });
  expect(value.patchText).toBe(patch(JSON.stringify(pin)).patchText.replace(held, pin));
});

it('learns short letters of mixed case beside their name, and no word', () => {
  const { knownSettings } = learnFromFile('.env', 'SMTP=HrDFGlU\nSTORE=PostgreSQL\nBIRD=walrus');
  expect(knownSettings).toEqual([{ before: 'SMTP=', value: 'HrDFGlU' }]);
});

it("masks a plain word in Gemini CLI's search, and in the lines that its edit repeats", () => {
  const files = { read: () => 'MODE=dev\nWIFI=marmalade\n', target() {}, isIgnored: () => false, holds: () => false };
  const screen = () => new Screen({ key: 'k' }, memoryKeeper(), files);
  const hits = '---\nFile: prod.env\nL1- MODE=dev\nL2: WIFI=marmalade\n---\n';
  const edit = { tool: 'replace', input: {}, action: { type: 'edit', paths: ['/shop/prod.env'] } };
  const echo =
    'Successfully modified file: /shop/prod.env (1 replacements). Here is the updated code:\nMODE=dev\nWIFI=marmalade';
  for (const [call, text] of [
    [{ tool: 'grep_search', input: {} }, hits],
    [edit, echo],
  ]) {
    const masked = screen().maskResult(call, text);
    expect([masked.includes('marmalade'), masked.replace(/\{\{\w+\}\}/, 'marmalade')]).toEqual([false, text]);
  }
});
