import type { Omission } from '@carryon/core';
import type { ProjectShield } from '../secrets/project-shield.ts';
import type { Patch } from '../snapshot/capture.ts';
import { ignoredPaths, type Repository } from '../snapshot/repository.ts';
import { type Change, MODES, ScratchIndex } from '../snapshot/scratch-index.ts';
import { isBinary, linkStaysInside } from '../system/worktree.ts';
import { maskedText } from '../working-set/describe.ts';

/** Asked whether these binary files may be shared. The shield found nothing in them, but cannot see all that they hold. */
export type BinaryConsent = (paths: string[]) => Promise<boolean>;

/** The patch without what must not be published. Both versions of each file are searched whole, not just its hunks. */
export function publicPatch(
  shield: ProjectShield,
  repository: Repository,
  base: string | undefined,
  patch: Patch,
  binaries: BinaryConsent,
): Promise<Patch> {
  return ScratchIndex.with(repository, base, async (index) => {
    await index.git(['apply', '--cached'], patch.text);
    const changes = await index.changes();
    const contents = await index.contents(changes.flatMap(({ before, after }) => [before, after]));
    const ignored = await ignoredPaths(
      repository,
      changes.flatMap(({ path, before }) => (before ? [] : path)),
    );

    function objection({ path, before, after }: Change): Omission['reason'] | undefined {
      const versions = [before, after].flatMap((entry) => contents.get(entry?.id ?? '') ?? []);
      const holdsSecret = versions.some((content) => maskedText(shield, path, content).hasSecret);
      if (holdsSecret || shield.mask()(path) !== path) return 'secret';
      if (ignored.includes(path)) return 'ignored';
      if (after?.mode === MODES.link && !linkStaysInside(path, String(contents.get(after.id)))) return 'link';
      return versions.some(isBinary) ? 'binary' : undefined;
    }

    const doubts = changes.flatMap((change) => {
      const reason = objection(change);
      return reason ? { path: change.path, reason } : [];
    });
    const binary = doubts.filter(({ reason }) => reason === 'binary').map(({ path }) => path);
    const isAgreed = binary.length > 0 && (await binaries(binary));
    const omitted = doubts.filter(({ reason }) => reason !== 'binary' || !isAgreed);
    const isOmitted = ({ path }: { path: string }) => omitted.some((omission) => omission.path === path);
    await index.revert(changes.filter(isOmitted));
    const paths = changes.filter((change) => !isOmitted(change)).map(({ path }) => path);
    return {
      text: await index.patch(),
      files: patch.files.filter(({ path }) => paths.includes(path)),
      omitted: shield.mask()([...patch.omitted, ...omitted]),
    };
  });
}
