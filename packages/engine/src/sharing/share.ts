import { CarryonError, type Handoff, type Omission, type Place, SharedHandoff } from '@carryon/core';
import { FILES_DESCRIBED, outlineHandoff, workingSet } from '@carryon/core/internal';
import { inert } from '../secrets/inert.ts';
import type { Services } from '../services/services.ts';
import type { Patch } from '../snapshot/capture.ts';
import { requireRepository } from '../snapshot/drift.ts';
import { ignoredPaths, openRepository } from '../snapshot/repository.ts';
import { unsealPatch } from '../snapshot/sealed.ts';
import { type Write, writeAll } from '../snapshot/write.ts';
import { readGit } from '../system/git.ts';
import { SHARED_FOLDER, statOf } from '../system/worktree.ts';
import { withSymbols } from '../working-set/describe.ts';
import { readSharedFile, sharedPath } from './folder.ts';
import { loadMarkdown } from './load-markdown.ts';
import { type BinaryConsent, publicPatch } from './public-patch.ts';

/** A handoff as it may leave this machine. */
export interface Exported {
  markdown: string;
  patch?: Patch;
}

/** Keeps git from converting a patch's line endings, which are part of what it restores. */
const ATTRIBUTES = { path: `${SHARED_FOLDER}/.gitattributes`, content: Buffer.from('*.patch -text -whitespace\n') };

export async function exportHandoff(
  services: Services,
  handoff: Handoff,
  place: Place,
  binaries: BinaryConsent,
): Promise<Exported> {
  const { sessionId: session, harness, predecessor, snapshot, state } = handoff;
  if (!SharedHandoff.shape.session.safeParse(session).success) {
    const message = `The session id "${session}" cannot name a file.`;
    throw new CarryonError('id-unfit', message, 'Use `carryon handoff show` to print its handoff.');
  }
  const root = place.worktree;
  const shield = await services.shields.of(place, { thorough: true });
  const own = snapshot?.patch && unsealPatch(shield, snapshot.patch);
  const patch = own?.text.length
    ? await publicPatch(shield, await requireRepository(root), snapshot?.head, own, binaries)
    : own;

  const repository = await openRepository(root);
  const seen = snapshot?.files ?? [];
  const ignored = repository
    ? await ignoredPaths(
        repository,
        seen.map(({ path }) => path),
      )
    : [];
  const visible = seen.filter(({ path }) => !ignored.includes(path));
  const files = await withSymbols(shield, root, visible, workingSet({ files: visible }));
  const contents = patch && { files: patch.files, omitted: patch.omitted };
  const front = {
    version: 1 as const,
    session,
    harness,
    author: await readGit(root, 'config', 'user.name'),
    written: snapshot?.takenAt ?? state.updatedAt ?? handoff.writtenAt,
    predecessor,
    branch: handoff.branch,
    head: snapshot?.head,
    patch: contents,
    files: files.filter(
      ({ path, digest }, rank) => digest && (rank < FILES_DESCRIBED || patch?.files.some((file) => file.path === path)),
    ),
  };
  const source = { ...handoff, snapshot: snapshot && { ...snapshot, files, patch: contents } };
  const document = await services.archive.masked({ front, topics: outlineHandoff(source) }, place);
  const { writeDocument } = await loadMarkdown();
  return { markdown: writeDocument(inert(document)), patch };
}

/** Saves a handoff and its patch in the worktree. It replaces the session's earlier one, unless that was edited since. */
export async function shareHandoff(
  services: Services,
  handoff: Handoff,
  place: Place,
  { binaries, overwrite }: { binaries: BinaryConsent; overwrite?: boolean },
): Promise<{ paths: string[]; omitted: Omission[] }> {
  const root = place.worktree;
  const { markdown, patch } = await exportHandoff(services, handoff, place, binaries);
  const page = sharedPath(handoff.sessionId, 'md');
  const patchFile = sharedPath(handoff.sessionId, 'patch');
  if (!overwrite && statOf(root, page) && (await wasEdited(root, handoff.sessionId))) {
    const message = `${page} has been edited by hand, so it was not replaced.`;
    throw new CarryonError('shared-edited', message, 'Add --overwrite to replace it.');
  }
  const writes: Write[] = [{ path: page, content: Buffer.from(markdown) }];
  if (patch?.text.length) {
    writes.push({ path: patchFile, content: patch.text }, ...(statOf(root, ATTRIBUTES.path) ? [] : [ATTRIBUTES]));
  } else if (statOf(root, patchFile)) writes.push({ path: patchFile });
  writeAll(root, writes);
  return { paths: writes.filter(({ content }) => content).map(({ path }) => path), omitted: patch?.omitted ?? [] };
}

async function wasEdited(root: string, name: string): Promise<boolean> {
  const { isEdited } = await loadMarkdown();
  return readSharedFile(root, name).then(isEdited, () => true);
}
