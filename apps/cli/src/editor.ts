import { spawnSync } from 'node:child_process';
import { createReadStream, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CarryonError } from '@carryon/core';
import type { Editor } from '@carryon/engine';
import { carryon } from './carryon.ts';
import { readWhole } from './input.ts';

const IS_WINDOWS = process.platform === 'win32';
/** That of an entry or a plan. */
const MOST_BYTES = 1_000_000;
/** How sh ends when there is no such program. */
const NOT_FOUND = 127;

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
export async function usersEditor(): Promise<Editor | undefined> {
  const chosen = process.env.VISUAL || process.env.EDITOR || undefined;
  if (process.stdin.isTTY) return editorOf(chosen ?? (IS_WINDOWS ? 'notepad' : 'vi'));
  return chosen && !(await carryon.currentSession()) ? editorOf(chosen) : undefined;
}

/** `command` is a command line, as it is for git. The draft's path never passes through the shell's parser. */
function editorOf(command: string): Editor {
  return async (text) => {
    const folder = mkdtempSync(join(tmpdir(), 'carryon-'));
    const path = join(folder, 'draft.md');
    writeFileSync(path, text, { mode: 0o600 });
    const { status } = spawnSync(`${command} "${IS_WINDOWS ? '%CARRYON_DRAFT%' : '$CARRYON_DRAFT'}"`, {
      shell: true,
      stdio: 'inherit',
      // Otherwise Windows would prefer a program of that name in the project.
      env: { ...process.env, CARRYON_DRAFT: path, ...(IS_WINDOWS && { NoDefaultCurrentDirectoryInExePath: '1' }) },
    });
    const edited = decode(readFileSync(path), path);
    rmSync(folder, { recursive: true });
    if (status === 0) return { text: edited };
    const [cause, remedy] =
      status === NOT_FOUND
        ? [
            `The editor \`${command}\` was not found.`,
            ' Name another in VISUAL or EDITOR, or give the text with --body.',
          ]
        : [`\`${command}\` failed.`, ''];
    return { text: edited, problem: new CarryonError('editor-failed', cause, `Nothing was saved.${remedy}`) };
  };
}
