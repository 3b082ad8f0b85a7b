import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CarryonError, describeError } from '@carryon/core';
import type { Patch } from '../snapshot/capture.ts';
import { contentOf, fileAt, SHARED_FOLDER, statOf, withLf } from '../system/worktree.ts';
import { loadMarkdown } from './load-markdown.ts';
import type { HandoffDocument } from './markdown.ts';

export interface SharedFile extends HandoffDocument {
  /** Its file's name, without `.md`. */
  name: string;
}

const MOST_BYTES = { md: 1_000_000, patch: 64_000_000 };

export const sharedPath = (name: string, ending: keyof typeof MOST_BYTES) => `${SHARED_FOLDER}/${name}.${ending}`;

/** A link is never followed: it came with the repository, and could point at any file of the user's. */
function read(root: string, name: string, ending: keyof typeof MOST_BYTES): Buffer {
  const path = sharedPath(name, ending);
  const fault = (what: string) =>
    new CarryonError('shared-invalid', `${path} ${what}.`, 'Have its author share it again.');
  const stat = fileAt(root, path);
  if (!stat?.isFile()) throw fault('is missing, or is not a regular file');
  if (stat.size > MOST_BYTES[ending]) throw fault(`is larger than ${MOST_BYTES[ending] / 1e6} MB`);
  try {
    return contentOf(root, path);
  } catch (error) {
    throw fault(`cannot be read: ${describeError(error)}`);
  }
}

export async function readSharedFile(root: string, name: string): Promise<SharedFile> {
  const { readDocument } = await loadMarkdown();
  return { name, ...readDocument(new TextDecoder().decode(read(root, name, 'md')), sharedPath(name, 'md')) };
}

export function hasPatch(root: string, { name, front }: SharedFile): boolean {
  return Boolean(front.patch?.files.length || statOf(root, sharedPath(name, 'patch')));
}

export function readSharedPatch(root: string, { name, front }: SharedFile): Patch {
  const saved = read(root, name, 'patch');
  // Git's own first line never ends in CR or follows a byte order mark, so an editor has saved this one.
  const [, mark = '', cr] = /^(\xef\xbb\xbf)?.*(\r)?/.exec(saved.toString('latin1', 0, 10_000)) ?? [];
  const text = saved.subarray(mark.length);
  return { files: [], omitted: [], ...front.patch, text: cr ? withLf(text) : text };
}

/** The handoffs that are saved in a worktree, the latest first, and the files that are malformed. */
export async function readSharedFolder(root: string) {
  const files: SharedFile[] = [];
  const problems: { name: string; error: CarryonError }[] = [];
  const entries = statOf(root, SHARED_FOLDER)?.isDirectory() ? readdirSync(join(root, SHARED_FOLDER)) : [];
  for (const name of entries.flatMap((entry) => /^(?!README\.md$)(.+)\.md$/.exec(entry)?.[1] ?? [])) {
    try {
      files.push(await readSharedFile(root, name));
    } catch (error) {
      if (!CarryonError.is(error)) throw error;
      problems.push({ name, error });
    }
  }
  return { files: files.sort((a, b) => Date.parse(b.front.written) - Date.parse(a.front.written)), problems };
}

/** The shared handoff whose session or file name is, or starts with, `id`; with no id, the latest. */
export async function findShared(root: string, id?: string): Promise<{ file?: SharedFile; problems: string[] }> {
  const { files, problems } = await readSharedFolder(root);
  if (id === '') return { problems: [] };
  const matching = (test: (name: string) => boolean) =>
    files.filter(({ name, front }) => test(name) || test(front.session));
  const [exact] = matching((name) => name === id);
  const [file, another] = exact ? [exact] : matching((name) => name.startsWith(id ?? ''));
  if (id !== undefined && another)
    throw new CarryonError('id-ambiguous', `Several shared handoffs start with "${id}".`, 'Give more of the id.');
  const broken = problems.filter(({ name }) => name.startsWith(id ?? ''));
  if (!file && broken[0]) throw broken[0].error;
  return { file, problems: broken.map(({ error }) => error.message) };
}
