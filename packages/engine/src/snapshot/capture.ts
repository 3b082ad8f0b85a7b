import type { Omission, PatchContents, PatchedFile } from '@carryon/core';
import { fileAt, isInSubmodule } from '../system/worktree.ts';
import { filteredPaths, type Repository } from './repository.ts';
import { type Change, ScratchIndex } from './scratch-index.ts';

/** A patch in git's format, with what it holds and lacks. */
export interface Patch extends PatchContents {
  text: Buffer;
}

/**
 * How `paths` differ from HEAD in the worktree, whether staged, untracked or ignored. Files are taken in order while
 * they fit in `bytes`, each at the larger of its old and new size.
 */
export async function capturePatch(repository: Repository, paths: string[], bytes: number): Promise<Patch> {
  const { root, head } = repository;
  const sizeOf = (path: string) => fileAt(root, path)?.size ?? 0;
  const filtered = await filteredPaths(repository, paths);
  const omitted = paths.flatMap((path): Omission | [] => {
    if (isInSubmodule(root, path)) return { path, reason: 'submodule' };
    if (filtered.includes(path)) return { path, reason: 'filter' };
    return sizeOf(path) > bytes ? { path, reason: 'size' } : [];
  });
  const wanted = paths.filter((path) => !omitted.some((omission) => omission.path === path));

  return ScratchIndex.with(repository, head, async (index) => {
    const changes = (await index.compare(wanted)).sort((a, b) => paths.indexOf(a.path) - paths.indexOf(b.path));
    const oldSizes = await index.sizes(changes.map(({ before }) => before));
    const kept: Change[] = [];
    const excess: Change[] = [];
    let room = bytes;
    for (const change of changes) {
      const size = Math.max(sizeOf(change.path), oldSizes.get(change.before?.id ?? '') ?? 0);
      if (size > room) excess.push(change);
      else {
        kept.push(change);
        room -= size;
      }
    }
    await index.revert(excess);
    const converted = await index.load(kept);
    return {
      text: await index.patch(),
      files: kept.map((change) => patchedFile(change, converted.has(change.path))),
      omitted: [...omitted, ...excess.map(({ path }): Omission => ({ path, reason: 'size' }))],
    };
  });
}

function patchedFile({ path, before, after }: Change, isConverted: boolean): PatchedFile {
  if (!after) return { path, change: 'deleted' };
  return { path, change: before ? 'modified' : 'added', ...(isConverted && { endings: 'crlf' }) };
}
