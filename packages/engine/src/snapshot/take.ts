import { isAbsolute } from 'node:path';
import { describeError, type Handoff, type Place, type Snapshot } from '@carryon/core';
import { workingSet } from '@carryon/core/internal';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Services } from '../services/services.ts';
import { fileAt, foldersOf, SHARED_FOLDER, stampOf, statOf } from '../system/worktree.ts';
import { describeFile, withSymbols } from '../working-set/describe.ts';
import { capturePatch } from './capture.ts';
import { openRepository, type Repository } from './repository.ts';
import { sealPatch } from './sealed.ts';
import { changedByCommands, UNFINISHED_MS, usedFiles } from './touched.ts';

export interface SnapshotOptions {
  /** More files for the patch, from the worktree's root. */
  include?: string[];
  /** Load no grammar, because the harness is waiting to exit or to start. */
  hurry?: boolean;
  /** The session is over, so take none if the tree has moved on since its last event. */
  late?: boolean;
}

const MOST_PATCHED = 1000;
/** More than a working set, since some may be gone. */
const MOST_RECENT = 100;

const pathsOf = (files: { path: string }[] = []) => files.map(({ path }) => path);
const patched = ({ patch }: Pick<Snapshot, 'patch'> = {}) => [...pathsOf(patch?.files), ...pathsOf(patch?.omitted)];
const distinct = (...lists: string[][]) =>
  [...new Set(lists.flat())].filter((path) => !path.startsWith(`${SHARED_FOLDER}/`));

/**
 * The worktree as it is now, as far as the session has used it. What the last snapshot says of a file is reused while
 * it is true. If git fails there is still a snapshot, which says why it has no patch.
 */
export async function takeSnapshot(
  services: Services,
  handoff: Handoff,
  place: Place,
  { include = [], hurry, late }: SnapshotOptions = {},
): Promise<Snapshot | undefined> {
  const { worktree: root } = place;
  if (!isAbsolute(root) || !statOf(root, '.')) return undefined;
  const { snapshot: last, predecessor } = handoff;
  const inherited = predecessor ? (await services.archive.store.handoff(predecessor))?.snapshot : undefined;
  const used = usedFiles(handoff, root);
  const touched = distinct(
    include,
    pathsOf(used.filter(({ isEdited }) => isEdited)),
    patched(last),
    patched(inherited),
  );
  const repository = await openRepository(root);
  if (late && hasMovedOn(handoff, root, touched, repository)) return undefined;

  const takenAt = services.now().toISOString();
  const shield = await services.shields.of(place);
  const changes = repository && (await saveChanges(services, shield, repository, handoff, touched));

  const known = [...(last?.files ?? []), ...(inherited?.files ?? [])];
  const recent = distinct(pathsOf(used), patched(changes), pathsOf(known)).slice(0, MOST_RECENT);
  const seen = distinct(recent, touched, patched(changes))
    .slice(0, MOST_RECENT + MOST_PATCHED)
    .map((path) =>
      describeFile(
        shield,
        root,
        path,
        known.find((file) => file.path === path),
      ),
    );
  const files = hurry ? seen : await withSymbols(shield, root, seen, workingSet({ files: seen }));
  const { branch, head, underWay } = repository ?? {};
  return { takenAt, position: 0, root, branch, head, underWay, files, ...changes };
}

async function saveChanges(
  { archive, config }: Services,
  shield: ProjectShield,
  repository: Repository,
  handoff: Handoff,
  touched: string[],
): Promise<Pick<Snapshot, 'patch' | 'problem' | 'position'>> {
  const { snapshot: last, state, position: reached } = handoff;
  const from = last?.position ?? 0;
  // A command that is still running has to be looked at again.
  const position = state.openCalls.length > 0 ? from : reached;
  try {
    const paths = distinct(touched, await changedByCommands(archive.store, handoff, repository, from));
    if (paths.length === 0) return { position };
    if (last && isStillTrue(last, repository, paths)) return { position, patch: last.patch };
    const patch = await capturePatch(repository, paths.slice(0, MOST_PATCHED), config.handoff.patchBytes);
    const problem = `Only ${MOST_PATCHED} of the ${paths.length} files that changed were considered for the patch.`;
    return { position, patch: sealPatch(shield, patch), ...(paths.length > MOST_PATCHED && { problem }) };
  } catch (error) {
    const patch = last?.head === repository.head ? last?.patch : undefined;
    return { position: from, patch, problem: `The latest changes could not be saved. ${describeError(error)}` };
  }
}

/** Whether the last patch is the one that `paths` would give now. */
function isStillTrue(last: Snapshot, { root, head }: Repository, paths: string[]): boolean {
  const stamps = new Map(last.files.map(({ path, stamp }) => [path, stamp]));
  const held = new Set(pathsOf(last.patch?.files));
  // A file that changed while the snapshot was being taken may have a stamp that is newer than its patch.
  const isSettled = (path: string) => (fileAt(root, path)?.ctimeMs ?? 0) < Date.parse(last.takenAt);
  const isHeld = (path: string) => held.has(path) && stamps.get(path) === stampOf(root, path) && isSettled(path);
  return last.head === head && !last.problem && paths.every(isHeld);
}

/** Whether HEAD, or any of `paths`, has changed since the session's last event. */
function hasMovedOn({ state }: Handoff, root: string, paths: string[], repository?: Repository): boolean {
  const lastActive = Date.parse(state.updatedAt ?? '') + (state.openCalls.length > 0 ? UNFINISHED_MS : 1);
  const nearest = (path: string) => ['.', ...foldersOf(path), path].map((each) => statOf(root, each)).findLast(Boolean);
  const stats = [...paths.map(nearest), repository && statOf(repository.gitDir, 'logs/HEAD')];
  return stats.some((stat) => stat && stat.ctimeMs > lastActive);
}
