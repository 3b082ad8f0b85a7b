import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { madeUpToken } from '../../../test-support/secrets.ts';

/** All that these commands print, in lower case. */
function said(scratch, ...commands) {
  const outputs = commands.flatMap((args) => [scratch.carryon(args), scratch.carryon([...args, '--json'])]);
  return outputs
    .map(({ stdout, stderr }) => stdout + stderr)
    .join('')
    .toLowerCase();
}

describe('a secret in a name', () => {
  it('that is learned later is not shown, and the note and the plan can still be used', () => {
    const scratch = new Scratch().initRepository();
    const digits = String(randomInt(1e9, 1e10));
    const secret = `Kq7.Fr&${digits}x`;
    const { entry } = scratch.json(['note', 'new', `Log in with ${secret} today`, '--body', 'On the giraffe server']);
    const body = `See [this](${entry.name.slice('notes/'.length)}.md)`;
    scratch.json(['note', 'new', 'Linking', '--see', entry.id, '--body', body]);
    scratch.json(['note', 'new', `${'Quite long '.repeat(4)}is ${secret}`, '--body', 'Cut short']);
    scratch.json(['plan', 'new', `Rotate ${secret}`, '--step', 'Tell the giraffe']);
    expect(entry.path).toContain(digits);
    scratch.write('.env', `DB_PASSWORD='${secret}'\n`);

    const { id } = scratch.json(['note', 'list']).entries.find(({ title }) => title.startsWith('Log in'));
    expect(id).toMatch(/^personal:notes\/log-in-with-hidden~[\da-f]{8}-today$/);
    const [{ id: plan }] = scratch.json(['plan', 'list']).plans;
    const output = said(
      scratch,
      ['note', 'list', '--all'],
      ['note', 'show', id],
      ['note', 'show', 'linking'],
      ['note', 'edit', id, '--tag', 'logins'],
      ['note', 'review'],
      ['search', 'giraffe'],
      ['plan', 'update', '--done', '1'],
      ['plan', 'show', plan],
      ['plan', 'list'],
    );
    expect(output).not.toMatch(new RegExp(`${digits}|kq7.fr|broken-link`));
    expect(output).toMatch(/rename the file.*1\/1 steps done.*active here/s);
    expect(readFileSync(entry.path, 'utf8')).toMatch(new RegExp(`title: .*${digits}.*logins`, 's'));
  });

  it.each([
    ['as it is', (token) => token],
    ['as a slug', (token) => token.toLowerCase().replace('_', '-')],
  ])('that was written by hand, %s, is not shown, nor one that YAML stumbles over', (_, spell) => {
    const scratch = new Scratch().initRepository();
    const tokens = Array.from({ length: 8 }, madeUpToken);
    const page = (fields) => `---\n${fields}\n---\n\nText\n`;
    const note = (name, fields) => scratch.write(`.carryon/knowledge/notes/${name}.md`, page(fields));
    note(`use-${spell(tokens[0])}`, `title: Use ${tokens[0]}`);
    note(`broken-${spell(tokens[1])}`, `title: Broken ${tokens[1]}\ntags: [`);
    for (const [index, value] of [`*${tokens[2]}`, `|${tokens[3]}`, `!${tokens[4]}! x`, `"a" ${tokens[5]}`].entries())
      note(`yaml-${index}`, `title: ${value}`);
    scratch.write(
      `.carryon/plans/drop-${spell(tokens[6])}/README.md`,
      page(`title: Drop ${tokens[6]}\nsource: ${tokens[7]}`),
    );
    const output = said(scratch, ['note', 'list'], ['plan', 'list'], ['search', 'text'], ['note', 'review']);
    expect(tokens.filter((token) => output.includes(token.slice(4, 20).toLowerCase()))).toEqual([]);
    expect(output).toMatch(/broken-hidden~\w+\.md, line \d: the front matter is not valid yaml/);
  });
});

describe("an edit leaves the rest of a user's file as it is", () => {
  it('with a private passage or a secret in the step that is ticked, or a step in such a passage', () => {
    const scratch = new Scratch().initRepository();
    const token = madeUpToken();
    const text = (mark) =>
      `* [${mark}] one <private>x</private>\r\n<private>\n* [ ] mine\n</private>\r\n* [${mark}] two ${token}\n* [ ] three\r\n`;
    const path = scratch.write('.carryon/plans/move/checklist.md', text(' '));
    scratch.json(['plan', 'update', 'move', '--done', '1', '--done', '2', '--add', 'one [private]']);
    expect(readFileSync(path, 'utf8')).toBe(text('x'));
    scratch.json(['plan', 'update', 'move', '--add', 'four <private>y</private>']);
    expect(readFileSync(path, 'utf8')).toBe(`${text('x')}- [ ] four [private]\r\n`);
  });

  it('with mixed line endings, and a private passage in its title', () => {
    const scratch = new Scratch().initRepository();
    const text = (status, day) =>
      `---\ntitle: Call <private>Ann</private>\r\nstatus: ${status}\nupdated: ${day}\r\n---\n\r\none\ntwo\r\nthree\n`;
    const path = scratch.write('.carryon/knowledge/notes/call.md', text('draft', '2020-01-01'));
    const { entry } = scratch.json(['note', 'edit', 'call', '--status', 'active']);
    expect(readFileSync(path, 'utf8')).toBe(text('active', entry.updated));
  });
});
