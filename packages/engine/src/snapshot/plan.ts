import { join, sep } from 'node:path';
import { CarryonError } from '@carryon/core';
import { nulSplit } from '../system/git.ts';
import { isInSubmodule, linkAbove, linkStaysInside, staysInside, withCrlf } from '../system/worktree.ts';
import type { Patch } from './capture.ts';
import { filteredPaths, type Repository } from './repository.ts';
import { type Entry, MODES, ScratchIndex } from './scratch-index.ts';
import type { Write } from './write.ts';

/** What applying a patch would come to. It has `writes` only if the patch applies. */
export interface Plan {
  state: 'applies' | 'present' | 'conflicts';
  /** The files that would change, or that conflict. */
  paths: string[];
  writes: Write[];
}

/** One file's part of a patch, in Latin-1, which keeps any bytes. */
interface Part {
  path: string;
  text: string;
}

const refusal = (message: string) => new CarryonError('patch-refused', message, 'Nothing was changed.');
const isSame = (a?: Entry, b?: Entry) => a?.id === b?.id && a?.mode === b?.mode;

/**
 * Works out, in a scratch index, what a patch would make of the worktree as it is now. It merges with changes made
 * since, passes over files that already are as the patch has them, and throws if the patch is damaged or unsafe.
 */
export function planPatch(repository: Repository, patch: Patch, { trusted }: { trusted: boolean }): Promise<Plan> {
  return ScratchIndex.with(repository, repository.head, async (index): Promise<Plan> => {
    const parts = await splitPatch(index, patch.text);
    const paths = [...new Set(parts.map(({ path }) => path))];
    await checkPaths(repository, paths);
    await index.load(await index.compare(paths));
    const { entries: before } = await index.entries();

    // A file that becomes a link has two parts, and the last gives the result.
    const results = new Map(parts.map((part) => [part.path, part]));
    const due = parts.filter(({ path }) => !leadsTo(results.get(path), before.get(path)));
    const isApplied = due.length === 0 || (await tryParts(index, due));
    const { entries: after, unmerged } = await index.entries();
    if (!isApplied) {
      const conflicts = unmerged.length > 0 ? unmerged : await findMisfits(index, due);
      return { state: 'conflicts', paths: conflicts, writes: [] };
    }

    const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => !isSame(before.get(path), after.get(path)),
    );
    const contents = await index.contents(changed.map((path) => after.get(path)));
    const writes = changed.map((path): Write => {
      if (!paths.includes(path)) throw refusal(`The patch would also change ${path}, as a rename does.`);
      const entry = after.get(path);
      if (!entry) return { path };
      const content = contents.get(entry.id);
      if (!content || !Object.values(MODES).includes(entry.mode)) throw refusal(`${path} is not a file or a link.`);
      if (entry.mode === MODES.link) {
        if (trusted || linkStaysInside(path, content.toString())) return { path, link: content };
        throw refusal(`The patch makes ${path} a link out of the worktree or into .git.`);
      }
      const hasCrlf = patch.files.some((file) => file.path === path && file.endings === 'crlf');
      return { path, content: hasCrlf ? withCrlf(content) : content, executable: entry.mode === MODES.executable };
    });
    return { state: writes.length > 0 ? 'applies' : 'present', paths: changed, writes };
  });
}

async function splitPatch(index: ScratchIndex, text: Buffer): Promise<Part[]> {
  const listing = await index.git(['apply', '--numstat', '-z'], text).catch((error: Error) => {
    throw refusal(`The patch is damaged (${error.message}).`);
  });
  const paths = nulSplit(listing).map((record) => record.replace(/^\S+\t\S+\t/, ''));
  const texts = text
    .toString('latin1')
    .split(/(?<=\n)(?=diff --git )/)
    .filter((part) => part.startsWith('diff --git '));
  if (texts.length !== paths.length) throw refusal('The patch is not in the format of `git diff`.');
  return paths.map((path, position) => ({ path, text: texts[position] ?? '' }));
}

async function checkPaths(repository: Repository, paths: string[]): Promise<void> {
  const { root, gitDir, commonDir } = repository;
  for (const path of paths) {
    const isInGit = [gitDir, commonDir].some((folder) => (join(root, path) + sep).startsWith(folder + sep));
    if (!staysInside(path) || isInGit) throw refusal(`The patch names ${path}, outside the worktree or inside .git.`);
    const link = linkAbove(root, path);
    if (link && !paths.includes(link)) throw refusal(`The patch would write ${path} through the link ${link}.`);
    if (isInSubmodule(root, path)) throw refusal(`The patch names ${path}, which is in another repository.`);
  }
  const [filtered] = await filteredPaths(repository, paths);
  if (filtered) throw refusal(`The patch names ${filtered}, which git stores through a filter.`);
}

/** Whether `entry` is what the part would leave, going by its header. */
function leadsTo(part: Part | undefined, entry: Entry | undefined): boolean {
  const header = (pattern: RegExp) => pattern.exec(part?.text ?? '')?.[1];
  if (header(/\n(deleted) file mode /)) return !entry;
  const mode = header(/\nnew (?:file )?mode (\d+)/) ?? entry?.mode;
  // Other tools' patches abbreviate it.
  const id = header(/\nindex \w+\.\.(\w+)/);
  return entry !== undefined && id !== undefined && entry.id.startsWith(id) && entry.mode === mode;
}

function tryParts(index: ScratchIndex, parts: Part[]): Promise<boolean> {
  const text = Buffer.from(parts.map((part) => part.text).join(''), 'latin1');
  return index.git(['apply', '--cached', '--3way'], text).then(
    () => true,
    () => false,
  );
}

const MISFITS_NAMED = 10;

/** When git cannot even begin a merge, it says where only in prose. So the parts are tried one by one. */
async function findMisfits(index: ScratchIndex, parts: Part[]): Promise<string[]> {
  const misfits = new Set<string>();
  for (const part of parts) {
    if (misfits.size < MISFITS_NAMED && !(await tryParts(index, [part]))) misfits.add(part.path);
  }
  return misfits.size > 0 ? [...misfits] : parts.map(({ path }) => path);
}
