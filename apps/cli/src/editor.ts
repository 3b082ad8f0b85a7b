import { spawnSync } from 'node:child_process';
import { createReadStream, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import { readWhole } from '@carryon/engine/internal';
import type { Library } from '@carryon/memory/knowledge';
import { usageError } from './arguments.ts';
import { currentSession } from './harnesses.ts';

const IS_WINDOWS = process.platform === 'win32';
/** That of an entry or a plan. */
const MOST_BYTES = 1_000_000;

function decode(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (cause) {
    throw new CarryonError('page-invalid', `${name} is not in UTF-8.`, 'Save it as UTF-8.', { cause });
  }
}

/** The text that was given with `--body` or in `--file`, where `-` is standard input. */
export async function givenText({ body, file }: { body?: string; file?: string }): Promise<string | undefined> {
  if (file === undefined) return body;
  if (file !== '-' && statSync(file, { throwIfNoEntry: false })?.isDirectory() !== false)
    throw new CarryonError(
      'path-missing',
      `There is no file at ${file}.`,
      'Give a Markdown file, or - for standard input.',
    );
  const [input, name] = file === '-' ? [process.stdin, 'The input'] : [createReadStream(file), file];
  return decode(await readWhole(input, MOST_BYTES, { name }), name);
}

/** The editor that the user has chosen. An agent's shell inherits that choice, and has nobody to type in it. */
export async function editorCommand(): Promise<string | undefined> {
  const chosen = process.env.VISUAL || process.env.EDITOR || undefined;
  if (process.stdin.isTTY) return chosen ?? (IS_WINDOWS ? 'notepad' : 'vi');
  return (await currentSession()) ? undefined : chosen;
}

/** Has the user edit a copy of `text`, and gives the result to `save`. If that fails, the copy is kept, masked. */
export async function inEditor<T>(library: Library, text: string, save: (edited: string) => Promise<T>): Promise<T> {
  const editor = await editorCommand();
  if (!editor) throw usageError('There is no terminal to open an editor in.', 'Give the text with --body or --file.');
  const folder = mkdtempSync(join(tmpdir(), 'carryon-'));
  const path = join(folder, 'draft.md');
  writeFileSync(path, text, { mode: 0o600 });
  // The editor is a command line, as it is for git. The path never passes through the shell's parser.
  const { status } = spawnSync(`${editor} "${IS_WINDOWS ? '%CARRYON_DRAFT%' : '$CARRYON_DRAFT'}"`, {
    shell: true,
    stdio: 'inherit',
    env: { ...process.env, CARRYON_DRAFT: path },
  });
  const edited = decode(readFileSync(path), path);
  rmSync(folder, { recursive: true });
  const failure = () => new CarryonError('editor-failed', `\`${editor}\` failed.`, 'Nothing was saved.');
  if (edited === text || !edited.trim()) {
    if (status !== 0) throw failure();
    throw new CarryonError('unchanged', 'The text was left as it was, or empty.', 'Nothing was saved.');
  }
  try {
    if (status !== 0) throw failure();
    return await save(edited);
  } catch (cause) {
    const kept = join(mkdtempSync(join(tmpdir(), 'carryon-')), 'draft.md');
    writeFileSync(kept, library.options.mask(edited, false), { mode: 0o600 });
    const remedy = `Your text is kept in ${kept}, which --file takes.`;
    throw new CarryonError('draft-unsaved', describeError(cause), remedy, { cause });
  }
}
