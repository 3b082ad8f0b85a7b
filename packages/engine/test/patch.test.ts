import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Scratch } from '../../../test-support/scratch.ts';
import { treeOf } from '../../../test-support/tree.ts';
import { capturePatch, type Patch } from '../src/snapshot/capture.ts';
import { requireRepository } from '../src/snapshot/drift.ts';
import { planPatch } from '../src/snapshot/plan.ts';
import { writeAll } from '../src/snapshot/write.ts';

const LINES = Array.from({ length: 20 }, (_, index) => `line ${index}\n`).join('');

/** A repository with these files committed, and a clone of it. */
function clones(files: Record<string, string | Buffer> = { 'a.txt': LINES }, init: string[] = []) {
  const scratch = new Scratch();
  for (const [name, value] of Object.entries(scratch.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [path, content] of Object.entries(files)) scratch.write(path, content);
  scratch.git('init', ...init);
  scratch.initRepository();
  const clone = join(scratch.root, 'clone');
  scratch.git('clone', '.', clone);
  return { scratch, origin: scratch.project, clone };
}

const capture = async (root: string, paths: string[], bytes = 1e6) =>
  capturePatch(await requireRepository(root), paths, bytes);

async function apply(root: string, patch: Patch, trusted = true) {
  const { state, paths, writes } = await planPatch(await requireRepository(root), patch, { trusted });
  writeAll(root, writes);
  return { state, paths };
}

describe('a patch', () => {
  it.each(['sha1', 'sha256'])('restores every kind of change byte for byte, with %s ids', async (format) => {
    const { scratch, origin, clone } = clones(
      {
        'edited.txt': LINES,
        'staged.txt': 'old\n',
        'gone/deep/file.txt': 'x\n',
        'run.sh': 'true\n',
        'logo.png': randomBytes(3000),
        'becomes-link': 'x\n',
        'becomes-folder': 'x\n',
        'becomes-file/inner': 'x\n',
      },
      [`--object-format=${format}`],
    );
    const before = treeOf(origin);
    for (const path of ['gone', 'becomes-link', 'becomes-folder', 'becomes-file'])
      rmSync(join(origin, path), { recursive: true });
    const files = {
      'edited.txt': LINES.replace('line 3', 'trailing space '),
      'staged.txt': 'new\n',
      'logo.png': Buffer.concat([Buffer.alloc(1), randomBytes(3000)]),
      'latin-1.txt': Buffer.from('caf\xe9\n', 'latin1'),
      'no-newline': 'diff --git a/x b/x',
      empty: '',
      'windows.txt': 'a\r\nb\r\n',
      'template.txt': '{{GITHUB_TOKEN_1a2b3c4d}}\n',
      'becomes-folder/inner': 'y\n',
      'becomes-file': 'y\n',
      ...Object.fromEntries(['--force', ':(glob)*', '*', 'with "quote" é', 'new\nline\t'].map((name) => [name, name])),
    };
    for (const [path, content] of Object.entries(files)) scratch.write(path, content);
    scratch.git('add', 'staged.txt');
    chmodSync(join(origin, 'run.sh'), 0o755);
    symlinkSync('edited.txt', join(origin, 'becomes-link'));

    const patch = await capture(origin, Object.keys({ ...before, ...treeOf(origin) }));
    expect(await apply(clone, patch)).toMatchObject({ state: 'applies' });
    expect(treeOf(clone)).toEqual(treeOf(origin));
    expect(existsSync(join(clone, 'gone'))).toBe(false);
    expect(await apply(clone, patch)).toEqual({ state: 'present', paths: [] });
  });

  it('holds only the named files, and leaves no trace in .git or the temporary folder', async () => {
    const { scratch, origin } = clones({ 'a.txt': LINES, 'b.txt': 'b\n', 'same.txt': 'same\n' });
    scratch.write('a.txt', 'staged\n');
    scratch.git('add', 'a.txt');
    scratch.write('b.txt', 'not ours\n');
    scratch.write('*', 'same\n');
    chmodSync(scratch.write('.git/hooks/post-index-change', '#!/bin/sh\ntouch .git/hook-ran\n'), 0o755);
    scratch.git('config', 'core.splitIndex', 'true');
    scratch.write('.git/index.lock', '');
    const before = treeOf(join(origin, '.git'), { times: true });

    const { files } = await capture(origin, ['a.txt', '*', 'same.txt']);
    expect(files).toEqual([
      { path: 'a.txt', change: 'modified' },
      { path: '*', change: 'added' },
    ]);
    expect(treeOf(join(origin, '.git'), { times: true })).toEqual(before);
    expect(readdirSync(join(scratch.root, 'tmp'))).toEqual([]);
  });

  it('restores line endings that git converts, with a diff of only the changed line', async () => {
    const { scratch, origin, clone } = clones({ '.gitattributes': '* text=auto\n', 'a.txt': LINES, 'b.txt': LINES });
    scratch.write('a.txt', LINES.replace('line 3', 'three').replaceAll('\n', '\r\n'));
    scratch.write('b.txt', LINES.replace('line 3\n', 'mixed\r\n'));
    const patch = await capture(origin, ['a.txt', 'b.txt']);
    expect(patch.text.toString().match(/^\+\w.*/gm)).toEqual(['+three', '+mixed']);
    await apply(clone, patch);
    expect(treeOf(clone)).toEqual(treeOf(origin));
  });

  it('applies to a checkout that has CRLF where the repository has LF', async () => {
    const { scratch, origin } = clones();
    const windows = join(scratch.root, 'windows');
    scratch.git('clone', '-c', 'core.autocrlf=true', '.', windows);
    scratch.write('a.txt', LINES.replace('line 3', 'three'));
    await apply(windows, await capture(origin, ['a.txt']));
    expect(treeOf(windows)).toEqual(treeOf(origin));
  });

  it('omits and names what is too large, filtered or in another repository', async () => {
    const { scratch, origin } = clones({ '.gitattributes': '*.psd filter=lfs\n', 'was-large': randomBytes(2000) });
    scratch.git('init', 'vendor');
    const files = { first: 600, second: 600, huge: 1001, small: 10, 'art.psd': 1, 'vendor/x': 1, 'was-large': 1 };
    for (const [path, size] of Object.entries(files)) scratch.write(path, 'x'.repeat(size));
    const patch = await capture(origin, Object.keys(files), 1000);
    expect(patch.files.map(({ path }) => path)).toEqual(['first', 'small']);
    expect(Object.fromEntries(patch.omitted.map(({ path, reason }) => [path, reason]))).toEqual({
      second: 'size',
      huge: 'size',
      'was-large': 'size',
      'art.psd': 'filter',
      'vendor/x': 'submodule',
    });
  });

  it('merges with other changes, keeps a private file private, and leaves the index alone', async () => {
    const { scratch, origin, clone } = clones();
    scratch.write('a.txt', LINES.replace('line 3', 'three'));
    chmodSync(scratch.write(join(clone, 'a.txt'), LINES.replace('line 5', 'five')), 0o600);
    const index = readFileSync(join(clone, '.git/index'));
    await apply(clone, await capture(origin, ['a.txt']));
    expect(readFileSync(join(clone, 'a.txt'), 'utf8')).toBe(LINES.replace('line 3', 'three').replace('line 5', 'five'));
    expect(statSync(join(clone, 'a.txt')).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(clone, '.git/index'))).toEqual(index);
  });

  it.each([
    ['the same line was edited', 'a.txt', LINES.replace('line 3', 'drei')],
    ['a file to be added exists', 'new.txt', 'mine\n'],
    ['a file to be deleted was edited', 'old.txt', 'mine\n'],
    ['a file to be edited is gone', 'a.txt', undefined],
  ])('conflicts, changing nothing, if %s', async (_, path, content) => {
    const { scratch, origin, clone } = clones({ 'a.txt': LINES, 'old.txt': 'old\n' });
    scratch.write('a.txt', LINES.replace('line 3', 'three'));
    scratch.write('new.txt', 'theirs\n');
    rmSync(join(origin, 'old.txt'));
    if (content) scratch.write(join(clone, path), content);
    else rmSync(join(clone, path));
    const before = treeOf(clone, { times: true });
    const patch = await capture(origin, ['a.txt', 'new.txt', 'old.txt']);
    expect(await apply(clone, patch)).toEqual({ state: 'conflicts', paths: [path] });
    expect(treeOf(clone, { times: true })).toEqual(before);
  });

  it('is taken back if a write fails half-way', async () => {
    const { scratch, origin, clone } = clones({ 'a.txt': LINES, 'dir/old.txt': 'old\n' });
    scratch.write('a.txt', 'new\n');
    scratch.write('z', 'a file\n');
    rmSync(join(origin, 'dir'), { recursive: true });
    scratch.write(join(clone, 'z/untracked'), 'in the way\n');
    const before = treeOf(clone);
    await expect(apply(clone, await capture(origin, ['a.txt', 'dir/old.txt', 'z']))).rejects.toMatchObject({
      code: 'write-failed',
    });
    expect(treeOf(clone)).toEqual(before);
  });
});

describe("someone else's patch", () => {
  const adding = (path: string, line = 'text', mode = '100644') =>
    `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n\\ No newline at end of file\n`;
  const linking = (path: string, target: string) => adding(path, target, '120000');

  it.each([
    ['leaves the worktree', adding('../outside/file'), /outside the worktree/],
    ['enters .git', adding('.git/hooks/pre-commit'), /inside \.git/],
    ['enters .git in capitals', adding('sub/.GIT/config'), /inside \.git/],
    ['writes through a link that exists', adding('exit/file'), /through the link exit/],
    ['links out of the worktree', linking('out', '../outside'), /link out of the worktree/],
    ['links to an absolute path', linking('out', '/outside'), /link out of the worktree/],
    ['links into .git', linking('sub/hooks', '../.git/hooks'), /into \.git/],
    ['links out by way of a link', linking('out', 'exit/../outside'), /link out of the worktree/],
    ['adds a submodule', adding('sub', `Subproject commit ${'1'.repeat(40)}`, '160000'), /not a file or a link/],
    ['renames', 'diff --git a/a.txt b/b.txt\nsimilarity index 100%\nrename from a.txt\nrename to b.txt\n', /rename/],
    ['is cut short', adding('file').split('+text')[0], /damaged/],
    ['is no patch', 'Hello\n', /damaged/],
  ])('is refused if it %s', async (_, text, message) => {
    const { scratch, clone } = clones();
    scratch.write('../outside/kept', 'x');
    symlinkSync('../outside', join(clone, 'exit'));
    const trees = () => [treeOf(scratch.root), treeOf(join(clone, '.git'))];
    const before = trees();
    await expect(apply(clone, { text: Buffer.from(text), files: [], omitted: [] }, false)).rejects.toThrow(message);
    expect(trees()).toEqual(before);
  });

  it('cannot write through a link that it makes itself', async () => {
    const { clone } = clones({ 'dir/a.txt': LINES });
    const before = treeOf(clone);
    const text = Buffer.from(linking('in', 'dir') + adding('in/file'));
    expect(await apply(clone, { text, files: [], omitted: [] }, false)).toMatchObject({ state: 'conflicts' });
    expect(treeOf(clone)).toEqual(before);
  });
});
