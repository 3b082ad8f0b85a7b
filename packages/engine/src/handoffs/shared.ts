import type { Place } from '@carryon/core';
import { renderSharedBaton, type SharedBatonSource } from '@carryon/core/internal';
import { inert, withInertPlaceholders } from '../secrets/inert.ts';
import type { Services } from '../services/services.ts';
import { loadMarkdown } from '../sharing/load-markdown.ts';
import type { HandoffDocument } from '../sharing/markdown.ts';
import type { Patch } from '../snapshot/capture.ts';
import { findDrift, findFit } from '../snapshot/drift.ts';
import { staysInside } from '../system/worktree.ts';
import { leaveReceipt } from './deliver.ts';
import type { Replayable } from './replayable.ts';

/** A handoff from the repository or from a team's server. */
export interface SharedSource extends HandoffDocument {
  /** Absent if it has no patch. */
  readPatch?(): Patch;
}

/** Someone else's handoff. Whatever is shown of it is masked, labelled as untrusted, and has no live placeholder. */
export function sharedReplayable(
  services: Services,
  { front, topics, readPatch }: SharedSource,
  place: Place,
): Replayable {
  const root = place.worktree;
  const patch = async () => readPatch?.();
  const safe = async <T>(value: T) => inert(await services.archive.masked(value, place));

  async function check(): Promise<SharedBatonSource> {
    const files = front.files.filter(({ path, digest }) => digest && staysInside(path));
    const drift = await findDrift(root, { ...front, files });
    if (readPatch) drift.patch = await findFit(root, readPatch, { trusted: false });
    return safe({ front, topics, drift });
  }

  // Rendering drops control characters, which can join two pieces into a placeholder.
  const render = (source: SharedBatonSource, budget: number) =>
    withInertPlaceholders(renderSharedBaton(source, budget));

  return {
    sessionId: front.session,
    isShared: true,
    place,
    patch,
    async baton(to) {
      const text = render(await check(), services.config.baton.bytes);
      if (to) await leaveReceipt(services, front.session, text, { to, place, occasion: 'request' });
      return text;
    },
    async show() {
      const data = await check();
      return { markdown: render(data, Number.POSITIVE_INFINITY), data };
    },
    async export() {
      const { writeDocument } = await loadMarkdown();
      return { markdown: writeDocument(await safe({ front, topics })), patch: await patch() };
    },
  };
}
