import { execFile } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { CLI, Scratch } from '../../../test-support/scratch.ts';
import { filesHolding, madeUpToken } from '../../../test-support/secrets.ts';

const titles = (scratch, ...args) => scratch.json(['note', 'list', ...args]).entries.map(({ title }) => title);
const write = (scratch, title, ...args) => scratch.json(['note', 'new', title, '--body', 'Text', ...args]).entry;

/** The environment in which the editor runs this `sed` script. */
function editing(scratch, script) {
  const path = scratch.write('../my editor', `#!/bin/sh\nsed '${script}' "$2" > "$2.new" && mv "$2.new" "$2"\n`);
  chmodSync(path, 0o755);
  return { env: { EDITOR: `"${path}" --wait` } };
}

it('keeps each scope where it belongs, and leaves the checkout clean until an entry is shared', () => {
  const scratch = new Scratch().initRepository();
  const { id, path } = write(scratch, 'Here', '--tag', 'Flaky Tests,ci');
  write(scratch, 'Everywhere', '--scope', 'global');
  expect([scratch.git('status', '--porcelain'), statSync(path).mode & 0o077]).toEqual(['', 0]);

  const elsewhere = { cwd: scratch.home };
  expect(scratch.json(['note', 'list'], elsewhere).entries).toMatchObject([{ title: 'Everywhere' }]);
  expect(scratch.json(['search', 'flaky'], elsewhere).hits).toEqual([]);
  expect(scratch.json(['search', 'flaky', '--all'], elsewhere).hits).toMatchObject([{ id }]);
  expect(scratch.carryon(['show', id], elsewhere).stdout).toContain('# Here');

  scratch.json(['note', 'share', 'Here']);
  expect(scratch.git('status', '--porcelain', '-uall')).toBe(
    '?? .carryon/knowledge/TAGS.md\n?? .carryon/knowledge/notes/here.md',
  );
  expect(scratch.json(['note', 'list', '--tag', 'ci']).entries).toMatchObject([
    { id: 'team:notes/here', title: 'Here', tags: ['flaky-tests', 'ci'], status: 'active', author: 'Dev' },
  ]);
});

it("opens the editor on a kind's template, which the user or the team can replace", () => {
  const scratch = new Scratch();
  const filled = editing(scratch, 's/^## .*/&: filled/');
  const made = (kind) => scratch.json(['note', 'new', 'Queues', '--kind', kind], filled).entry;
  expect(made('adr').body.match(/\w+(?=: filled)/g)).toEqual(['Context', 'Decision', 'Consequences', 'Alternatives']);

  scratch.write('../templates/doc.md', '---\nreviewer: nobody\n---\n## Mine\n');
  scratch.json(['config', 'set', 'knowledge.templates', join(scratch.root, 'templates')]);
  scratch.json(['config', 'set', 'knowledge.author', 'Platform team']);
  expect(readFileSync(made('doc').path, 'utf8')).toMatch(/author: Platform team\n.*reviewer: nobody\n.*Mine: filled/s);
  scratch.write('.carryon/templates/doc.md', '## Ours\n');
  expect(made('doc').body).toBe('## Ours: filled\n');
});

it('keeps what was typed when it cannot be saved, and opens a broken file to mend it', () => {
  const scratch = new Scratch();
  const { path } = write(scratch, 'Retries');
  const before = readFileSync(path, 'utf8');
  const { status, stderr } = scratch.carryon(['note', 'edit', 'retries'], editing(scratch, 's/: Retries/: a: b/'));
  expect([status, stderr, readFileSync(path, 'utf8')]).toEqual([1, expect.stringContaining('line 2'), before]);

  scratch.write(path, readFileSync(/kept in (.*), which/.exec(stderr)[1]));
  expect(scratch.carryon(['note', 'list']).stderr).toContain(`${path}, line 2`);
  scratch.json(['note', 'edit', 'retries'], editing(scratch, 's/a: b/Mended/'));
  expect(titles(scratch)).toEqual(['Mended']);
  expect(scratch.carryon(['note', 'new', 'No editor']).status).toBe(2);
});

it('takes a whole file, with its own front matter, and masks it', () => {
  const scratch = new Scratch();
  const token = madeUpToken();
  const input = `\ufeff---\r\n# Mine\r\ntitle: Deploys\r\ntags: ops\r\ndate: 14.03.2026\r\nkey: ${token}\r\n---\r\nUse ${token}\r\n`;
  const { entry, remarks } = scratch.json(['note', 'new', '--file', '-', '--tag', 'ci'], { input });
  expect(entry).toMatchObject({ title: 'Deploys', tags: ['ops', 'ci'], created: '2026-03-14' });
  expect(remarks.at(-1)).toContain('masked');
  expect(readFileSync(entry.path, 'utf8')).toMatch(/# Mine\r\n[\s\S]*Use \{\{GITHUB_TOKEN_/);
  expect(filesHolding(scratch.carryonHome, token)).toEqual([]);
});

it('numbers ADRs in sequence while processes race', async () => {
  const scratch = new Scratch();
  scratch.json(['note', 'list']);
  const args = [CLI, 'note', 'new', 'Same', '--kind', 'adr', '--body', 'Text', '--scope', 'team'];
  const run = (tag) =>
    promisify(execFile)(process.execPath, [...args, '--tag', tag], { cwd: scratch.project, env: scratch.env });
  await Promise.all(['a', 'b', 'c', 'd', 'e', 'f'].map(run));
  expect(scratch.json(['note', 'list']).entries.map(({ number }) => number)).toEqual([1, 2, 3, 4, 5, 6]);
  expect(scratch.json(['note', 'tags']).tags.filter(({ registered }) => registered)).toHaveLength(6);
});

it('supersedes an entry, and links both ways', () => {
  const scratch = new Scratch();
  write(scratch, 'Use polling', '--kind', 'adr', '--tag', 'jobs');
  scratch.json(['note', 'supersede', 'ADR-1', '--title', 'Use queues', '--body', 'Text']);
  expect(scratch.json(['note', 'list']).entries).toMatchObject([
    { status: 'superseded', supersededBy: 'adr/0002-use-queues' },
    { status: 'active', tags: ['jobs'], see: ['adr/0001-use-polling'] },
  ]);
  scratch.json(['note', 'edit', 'ADR-2', '--untag', 'jobs', '--tag', 'queues', '--status', 'deprecated']);
  expect(scratch.json(['note', 'show', '2']).entry).toMatchObject({ status: 'deprecated', tags: ['queues'] });
});

it('reports cited files that have changed or gone, but not those that were only cloned', () => {
  const scratch = new Scratch();
  for (const name of ['changed', 'gone', 'same']) scratch.write(`src/${name}.ts`, 'one');
  const refs = ['changed', 'gone', 'same'].flatMap((name) => ['--ref', `src/${name}.ts`]);
  write(scratch, 'Cites', '--scope', 'team', ...refs);
  scratch.initRepository();
  const findings = (cwd = scratch.project) => {
    const { status, stdout } = scratch.carryon(['note', 'review', '--json'], { cwd });
    return [status, ...JSON.parse(stdout).findings.map(({ detail }) => detail)];
  };
  expect(findings()).toEqual([0]);

  scratch.write('src/changed.ts', 'two');
  rmSync(join(scratch.project, 'src/gone.ts'));
  expect(findings()).toEqual([
    1,
    'cites src/gone.ts, which is gone',
    expect.stringContaining('src/changed.ts, changed'),
  ]);

  expect(scratch.carryon(['note', 'review', 'fix', '--dry-run']).stdout).toContain('-  - src/gone.ts');
  expect(scratch.carryon(['note', 'review', 'fix']).status).toBe(2);
  expect(scratch.json(['note', 'review', 'fix', '--yes'])).toMatchObject({ changes: [{ applied: true }], left: 1 });
  expect(scratch.json(['note', 'show', 'Cites']).entry.ref).toEqual(['src/changed.ts', 'src/same.ts']);

  scratch.write('.carryon/knowledge/notes/cites.md', '---\nupdated: 2020-01-02\nref: [src/same.ts]\n---\n');
  scratch.env.GIT_COMMITTER_DATE = '2020-01-01T00:00:00Z';
  scratch.git('commit', '--amend', '-am', 'Long ago');
  scratch.git('clone', '.', '../clone');
  expect(findings(join(scratch.root, 'clone'))).toEqual([1, expect.stringContaining('last updated')]);
});

it('forgets a text in what is personal, and names the files in which it stays', () => {
  const scratch = new Scratch();
  const { path: named } = write(scratch, 'Globex pays late');
  const { path: shared } = write(scratch, 'Billing', '--scope', 'team', '--ref', 'https://globex.example');
  scratch.json(['plan', 'new', 'Move', '--step', 'Call GLOBEX']);
  scratch.json(['plan', 'update', '--reasoning', 'Globex asked']);
  expect(scratch.json(['forget', '--text', 'Globex', '--yes']).left).toEqual([named, shared]);
  expect(['Globex', 'GLOBEX'].flatMap((text) => filesHolding(scratch.carryonHome, text))).toEqual([]);
  expect(titles(scratch)).toEqual(['[forgotten] pays late', 'Billing']);
  expect(scratch.carryon(['note', 'show', 'Billing']).stdout).toContain('https://[forgotten].example');
});
